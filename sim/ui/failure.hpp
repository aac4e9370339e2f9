#pragma once

#include <stdexcept>
#include <string>

#include "sim/results/summary.hpp"

namespace brokersim::ui {

/// Ends a call with the page's `Failure`.
class Failure : public std::runtime_error {
 public:
  Failure(const char* kind, const std::string& message)
      : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Json json() const { return {{"kind", kind_}, {"message", what()}}; }

 private:
  const char* kind_;
};

}  // namespace brokersim::ui
