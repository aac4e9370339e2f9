#pragma once

#include <set>
#include <string>

namespace brokersim::capture {

/// Gives ids that differ, and that can be written in a path or an expectation.
class IdMaker {
 public:
  std::string make(std::string stem);

 private:
  std::set<std::string> taken_;
};

}  // namespace brokersim::capture
