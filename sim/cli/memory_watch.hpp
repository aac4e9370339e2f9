#pragma once

#include <thread>

namespace brokersim::cli {

/// While the thread lives, it ends the program with a message, and status 3, before the kernel
/// would kill it for its memory. Limits on input cannot do that, since memory depends on many
/// inputs multiplied together. Throws InputError if BROKERSIM_MEMORY is not a size.
[[nodiscard]] std::jthread watch_memory();

}  // namespace brokersim::cli
