// What the guard and its helpers say to each other: lines of tab-separated, escaped fields.
#pragma once

#include <optional>
#include <string_view>

#include "base/candidates.hpp"
#include "base/report.hpp"

namespace clshim::guard {

struct Job {
  Candidates candidates;
  Version max_version = kAnyVersion;
};

std::string encode_job(const Job& job);

// Nothing for a job from another version of clshim.
std::optional<Job> decode_job(std::string_view text);

// In a helper: greets the parent, after which announce() tells it which step is about to be risked.
void begin_transcript();
void announce(const char* step, const std::string& subject);
void end_transcript(const Report& report);

struct Transcript {
  bool greeted = false;
  bool complete = false;
  std::string step = "start";
  std::string subject;
  Report report;
};

// Accepts any bytes, and a transcript that stops anywhere.
Transcript read_transcript(std::string_view text);

}  // namespace clshim::guard
