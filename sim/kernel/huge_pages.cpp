#include "sim/kernel/huge_pages.hpp"

#include <sys/mman.h>

#include <bit>
#include <cstdint>

namespace brokersim {

void use_huge_pages_around(const void* object) {
  // MADV_COLLAPSE of Linux 6.1, which older headers lack.
  constexpr int kCollapse = 25;
  constexpr std::uintptr_t kHugePage = std::uintptr_t{2} << 20U;
  constexpr std::uintptr_t kReach = 32 * kHugePage;
  const std::uintptr_t middle = std::bit_cast<std::uintptr_t>(object) / kHugePage * kHugePage;
  // The kernel refuses a range that is unmapped or unused, which does no harm.
  for (std::uintptr_t page = middle - kReach; page < middle + kReach; page += kHugePage)
    madvise(std::bit_cast<void*>(page), kHugePage, kCollapse);
}

}  // namespace brokersim
