#include "sim/model/consumer/job_launcher.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace brokersim {

JobLauncher::JobLauncher(ConsumerGroup& group, const AutoscaleSpec& spec)
    : scheduler_(group.services().scheduler), group_(group), spec_(spec), metric_(group, spec) {
  scheduler_.schedule(spec.interval, call<&JobLauncher::decide>(this));
}

/// The `min` jobs that wait for a message come on top of those that the metric calls for.
std::int64_t JobLauncher::jobs_to_launch() {
  const std::int64_t room = spec_.max - spec_.min;
  const auto needed = static_cast<std::int64_t>(
      std::min(std::ceil(metric_.instances_needed()), static_cast<double>(room)));
  std::erase_if(group_.ended_jobs(), std::mem_fn(&Client::is_gone));
  const std::int64_t gone = std::ranges::count_if(group_.enabled(), &Client::is_gone);
  const std::int64_t unfinished =
      group_.count() + starting_ - std::ssize(group_.ended_jobs()) - gone;
  const std::int64_t above_min = unfinished - spec_.min;
  if (above_min < 0) return -above_min;
  if (spec_.jobs == AutoscaleSpec::Jobs::standard) return needed - above_min;
  return needed + above_min > room ? room - above_min : needed - starting_;
}

void JobLauncher::decide() {
  scheduler_.schedule(scheduler_.now() + spec_.interval, call<&JobLauncher::decide>(this));
  const std::int64_t wanted = jobs_to_launch();
  if (wanted <= 0) return;
  const auto count = static_cast<std::uint32_t>(wanted);
  starting_ += count;
  scheduler_.schedule(scheduler_.now() + spec_.startup,
                      call<&JobLauncher::jobs_started>(this, count));
}

/// Instances are used again, so memory follows the jobs that run at once.
void JobLauncher::jobs_started(std::uint32_t count) {
  starting_ -= count;
  std::vector<Client*>& ended = group_.ended_jobs();
  std::erase_if(ended, std::mem_fn(&Client::is_gone));
  for (; count > 0 && !ended.empty(); --count) {
    ended.back()->end_outage();
    ended.pop_back();
  }
  group_.set_count(group_.count() + count);
}

}  // namespace brokersim
