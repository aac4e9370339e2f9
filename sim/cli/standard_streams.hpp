#pragma once

namespace brokersim::cli {

/// From now on, a failed write to standard output or error no longer stops the command, so that it
/// can still write its results: `brokersim run -o DIR | head` closes the pipe early.
void outlive_standard_streams();

/// Throws std::system_error if standard output could not be written, unless only because its
/// reader left after outlive_standard_streams().
void finish_standard_output();

}  // namespace brokersim::cli
