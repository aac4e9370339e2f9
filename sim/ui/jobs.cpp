#include "sim/ui/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "sim/input/text.hpp"
#include "sim/ui/failure.hpp"

namespace brokersim::ui {
namespace {

constexpr std::chrono::milliseconds kLongestWait{200};
constexpr std::chrono::milliseconds kAbandonedAfter{10'000};
/// Further calls wait for their turn.
constexpr std::ptrdiff_t kMostWorkers = 8;
constexpr std::size_t kMostKeptBytes = std::size_t{64} << 20U;
constexpr std::size_t kLongestComplaint = 2000;

std::string failure_text(const char* kind, const std::string& message) {
  return on_one_line({{"failure", Failure(kind, message).json()}});
}

/// Takes the first word off the line.
std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

}  // namespace

void Jobs::ask(const std::string& name, const Json& call, bool wants_early, http::Respond respond) {
  if (const auto old = jobs_.find(name);
      old != jobs_.end() && (old->second->call != call || old->second->waiting))
    cancel(name);
  if (!jobs_.contains(name))
    jobs_[name] = std::make_shared<Job>(name, Json(call), boost::asio::steady_timer(io_));
  const std::shared_ptr<Job> job = jobs_[name];
  job->waiting = std::move(respond);
  job->wants_early = wants_early;
  wake_after(job, kLongestWait);
  const auto is_at_work = [](const auto& entry) { return entry.second->worker.has_value(); };
  if (!job->outcome.empty() || (wants_early && !job->early.empty())) {
    answer(*job);
  } else if (!job->worker && std::ranges::count_if(jobs_, is_at_work) < kMostWorkers) {
    start(*job);
  }
}

void Jobs::cancel(const std::string& name) {
  const auto job = jobs_.extract(name);
  if (job && job.mapped()->waiting)
    job.mapped()->waiting(http::json_response(failure_text("cancelled", "Cancelled.")));
}

void Jobs::start(Job& job) {
  std::string input = on_one_line(setting_) + "\n" + on_one_line(job.call) + "\n";
  for (const Json& spec : job.call.value("runs", Json::array())) {
    const auto kept =
        std::ranges::find(runs_, on_one_line(spec), &decltype(runs_)::value_type::first);
    input += (kept != runs_.end() ? kept->second : "null") + "\n";
    if (kept != runs_.end()) runs_.splice(runs_.begin(), runs_, kept);
  }
  const auto on_end = [this, &job](bool wrote_too_much) {
    const std::string said = job.complaint.empty() ? "The simulation was killed." : job.complaint;
    finish(job,
           failure_text(
               "limit",
               wrote_too_much
                   ? "The result is too large for the page. `brokersim run -o DIR` can write it."
                   : said));
  };
  try {
    job.worker.emplace(io_, worker_arguments_, input,
                       WorkerProcess::Listener{
                           [this, &job](std::string_view line) { take_line(job, line); }, on_end});
  } catch (const std::exception& error) {
    finish(job, failure_text("internal", error.what()));
  }
}

void Jobs::take_line(Job& job, std::string_view line) {
  std::string_view rest = line;
  const std::string_view word = take_word(rest);
  if (word == "progress") {
    job.progress = rest;
  } else if (word == "early") {
    job.early = rest;
    if (job.is_slow && job.wants_early && job.waiting) answer(job);
  } else if (word == "keep") {
    const std::size_t index = std::stoul(std::string(take_word(rest)));
    keep_run(on_one_line(job.call.at("runs").at(index)), rest);
  } else if (word == "result" || word == "failure") {
    finish(job, fmt::format(R"({{"{}":{}}})", word, rest));
  } else if (job.complaint.size() < kLongestComplaint) {
    job.complaint += printable(line.substr(0, kLongestComplaint));
  }
}

void Jobs::finish(Job& job, std::string outcome) {
  job.outcome = std::move(outcome);
  // The worker ends first, so that whoever has an answer can count on its memory being free.
  job.worker.reset();
  if (job.waiting) answer(job);
}

void Jobs::answer(Job& job) {
  const http::Respond respond = std::exchange(job.waiting, nullptr);
  if (!job.outcome.empty()) {
    respond(http::json_response(std::move(job.outcome)));
    jobs_.erase(jobs_.find(job.name));
    return;
  }
  const bool shows_early = job.wants_early && !job.early.empty();
  respond(http::json_response(
      fmt::format(R"({{"progress":{}{}{}}})", job.progress, shows_early ? R"(,"early":)" : "",
                  shows_early ? std::exchange(job.early, {}) : ""),
      202));
  job.is_slow = true;
  wake_after(jobs_.at(job.name), kAbandonedAfter);
}

void Jobs::wake_after(const std::shared_ptr<Job>& job, std::chrono::milliseconds delay) {
  job->timer.expires_after(delay);
  job->timer.async_wait([this, weak = std::weak_ptr(job)](boost::system::error_code error) {
    const std::shared_ptr<Job> woken = weak.lock();
    // A timer that is set again cannot call back a wait that has just ended.
    if (error || !woken || woken->timer.expiry() > std::chrono::steady_clock::now()) return;
    woken->waiting ? answer(*woken) : cancel(woken->name);
  });
}

void Jobs::keep_run(std::string spec, std::string_view run) {
  runs_.remove_if([&](const auto& kept) { return kept.first == spec; });
  runs_.emplace_front(std::move(spec), run);
  std::size_t bytes = 0;
  runs_.remove_if([&](const auto& kept) {
    return (bytes += kept.first.size() + kept.second.size()) > kMostKeptBytes;
  });
}

}  // namespace brokersim::ui
