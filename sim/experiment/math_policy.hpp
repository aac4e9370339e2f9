#pragma once

#include <boost/math/policies/policy.hpp>

namespace brokersim {

/// Boost would work in long double, which differs between processors and fails under Valgrind.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace brokersim
