#pragma once

#include "app/guard/protocol.hpp"

namespace clshim_impl::guard {

// Does the job in a worker. The caller finishes the transcript with the result.
Report run_trial(const Job& job, TranscriptWriter& transcript);

// Its first half: loads the candidates and describes their devices. It leaves its findings in `journal`.
Report load_for_trial(const Job& job, TranscriptWriter& transcript, Journal& journal);

}  // namespace clshim_impl::guard
