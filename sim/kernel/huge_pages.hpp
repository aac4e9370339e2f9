#pragma once

namespace brokersim {

/// Asks Linux to move the heap on both sides of an object into huge pages, so that a large model
/// misses the processor's address cache less often. It takes some tens of milliseconds, and changes
/// no contents.
void use_huge_pages_around(const void* object);

}  // namespace brokersim
