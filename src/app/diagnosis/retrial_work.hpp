// A retrial is a second trial that answers one question of the diagnosis. This is the helper's side.
#pragma once

#include "app/guard/trial_run.hpp"

namespace clshim_impl::diagnosis {

// The first line of a job's instructions. Each further line sets a variable (NAME=value) or unsets it (NAME).
namespace instruction {
inline constexpr char kWatch[] = "watch";    // the usual trial, with its file calls watched
inline constexpr char kImages[] = "images";  // copy a picture on each device that claims images
inline constexpr char kList[] = "list";      // only list devices
inline constexpr char kRepeat[] = "repeat";  // the usual trial
}  // namespace instruction

// What a watched trial adds to its transcript.
namespace record {
inline constexpr char kRefusal[] = "refusal";      // the path, the kind and the errno value
inline constexpr char kError[] = "error";          // the subject's name and the driver's error
inline constexpr char kCache[] = "cache";          // the folder and the variable of the last cache that it used
inline constexpr char kUnwatched[] = "unwatched";  // why
}  // namespace record

Report run_retrial(const guard::Job& job, guard::TranscriptWriter& transcript);

}  // namespace clshim_impl::diagnosis
