#include "sim/capture/fit/fit_wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>

#include "sim/capture/fit/part_fit.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/text.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim::capture {
namespace {

/// With three significant digits.
std::string rounded_time(double seconds) {
  const double nanoseconds = std::clamp(seconds * kSecond, 1e3, 1e15);
  const double unit = std::pow(10, std::floor(std::log10(nanoseconds)) - 2);
  return duration_text(to_duration(std::round(nanoseconds / unit) * unit));
}

std::string means_that_fit(const PoolFit& pool) {
  const Range means = pool.range_of(&Candidate::mean);
  if (pool.clue == Clue::never_held) return "up to " + human_duration(means.high);
  if (pool.clue == Clue::never_acked) return human_duration(means.low) + " or more";
  return human_duration(means.low) + " to " + human_duration(means.high);
}

/// Why the handling time is only assumed.
std::string obstacle(const PoolFit& pool) {
  if (pool.is_unmatched) return "no handling time gives the levels that were seen";
  if (pool.is_rate_assumed) return "no messages were counted, so all rests on an assumed rate";
  switch (pool.clue) {
    case Clue::never_held: return "no sample found a message waiting or unacked";
    case Clue::never_acked: return "no message was acked";
    case Clue::auto_ack: return "with auto ack, the broker does not see handlings";
    case Clue::no_messages: return "no message came";
    default: return "the queue's levels were not seen over time";
  }
}

std::string service_note(const PoolFit& pool) {
  if (pool.clue == Clue::no_messages) return "assumed: " + obstacle(pool);
  if (!pool.is_inferred()) {
    return fmt::format("assumed: {}; the mean may be {}", obstacle(pool), means_that_fit(pool));
  }
  if (pool.clue == Clue::acks) {
    return fmt::format(
        "inferred from the acks of a backlog: means of {} fit; the stddev is assumed",
        means_that_fit(pool));
  }
  const Range spreads = pool.range_of(&Candidate::spread);
  return fmt::format("inferred: means of {} fit, with a stddev of {:.1f} to {:.1f} times the mean",
                     means_that_fit(pool), spreads.low, spreads.high);
}

std::string concurrency_note(const PoolFit& pool, const Unknown& unknown) {
  if (unknown.concurrency.size() < 2) return "";
  const auto is_possible = [](const ConcurrencyOption& option) { return option.weight > 0; };
  if (std::ranges::count_if(unknown.concurrency, is_possible) == 1) return "given: by --given";
  if (pool.clue == Clue::no_messages) return "assumed: " + obstacle(pool);
  std::vector<std::string> others;
  for (const std::size_t option : pool.other_options()) {
    if (option < unknown.concurrency.size()) others.push_back(unknown.concurrency[option].label);
  }
  if (!others.empty()) return fmt::format("assumed; also possible: {}", fmt::join(others, "; "));
  const bool was_tested = pool.clue == Clue::levels || pool.clue == Clue::measured;
  return was_tested ? "inferred: the other usual settings fit much worse"
                    : "assumed: the usual one";
}

std::string share_text(double share) { return fmt::format("{:.0f}%", 100 * std::min(share, 1.0)); }

std::vector<std::string> row_of(const PoolFit& pool) {
  const Range loads = pool.range_of([&](const Candidate& one) { return pool.load(one); });
  return {fmt::format("{}", fmt::join(pool.consumers, ", ")),
          pool.is_inferred() ? "inferred" : "assumed",
          human_duration(pool.guess.mean),
          means_that_fit(pool),
          share_text(pool.load(pool.guess)),
          share_text(loads.low) + " to " + share_text(loads.high)};
}

/// What is open about a pool, and the measurement that would settle it.
std::vector<std::string> open_questions(const PoolFit& pool) {
  constexpr double kWideRange = 1.3;
  const std::string durations = "--durations FILE, with what the handlers took, would settle it.";
  std::vector<std::string> questions;
  if (pool.clue == Clue::no_messages) {
    return {"No message came, so the handling time is a placeholder. Capture a busier period."};
  }
  if (pool.clue == Clue::acks && pool.is_inferred()) {
    questions.push_back("A backlog shows the mean handling time, but not its spread. " + durations);
  } else if (pool.is_inferred()) {
    const Range means = pool.range_of(&Candidate::mean);
    if (means.high > kWideRange * means.low) {
      questions.push_back("The levels leave a wide range of handling times. " + durations +
                          " A longer --for would narrow it.");
    }
  } else if (pool.clue != Clue::measured) {
    questions.push_back("The data cannot tell the handling time: " + obstacle(pool) + ". " +
                        durations);
  }
  return questions;
}

void print_question(Page& page, const std::vector<std::string>& consumers,
                    const std::string& question) {
  page.item("Open:", Tone::caution, fmt::format("[{}] {}", first_names(consumers), question));
}

/// A key has a queue's name in it, and is pasted into a shell. Ids have no quotes or spaces.
std::string shell_word(const std::string& word) {
  return word.find_first_of("$`&|;()?~^") == std::string::npos ? word : shell_quoted(word);
}

/// The first consumer serves as the example.
void print_open_settings(Page& page, const std::vector<const PoolFit*>& pools,
                         const std::vector<Unknown>& unknowns) {
  std::vector<std::string> consumers;
  std::string example;
  for (const PoolFit* pool : pools) {
    if (pool->other_options().empty()) continue;
    consumers.push_back(pool->consumers.front());
    if (!example.empty()) continue;
    const Unknown& unknown = *std::ranges::find(unknowns, consumers.back(), &Unknown::consumer);
    const std::vector<std::string> keys = open_keys_of(unknown);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto& settings = unknown.concurrency[own_option(unknown, pool->guess.option)].settings;
      if (!keys[i].empty()) example += " --given " + shell_word(keys[i] + "=" + settings[i].second);
    }
  }
  if (consumers.empty()) return;
  print_question(page, consumers,
                 "The data cannot tell how many handlers run at once, or when they ack. The "
                 "consumer's own settings would settle it. Pass them to `capture --from-folder`, "
                 "like this guess:" +
                     example);
}

void print_open_questions(Page& page, const std::vector<const PoolFit*>& pools) {
  std::map<std::string, std::vector<std::string>> asked_of;
  for (const PoolFit* pool : pools) {
    for (const std::string& question : open_questions(*pool))
      asked_of[question].push_back(pool->consumers.front());
  }
  for (const auto& [question, names] : asked_of) print_question(page, names, question);
}

}  // namespace

std::string first_names(const std::vector<std::string>& names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 3);
  const std::string text = fmt::format("{}", fmt::join(std::span(names).first(shown), ", "));
  return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::string service_text(const Candidate& candidate) {
  return fmt::format("{{lognormal: {{mean: {}, stddev: {}}}}}", rounded_time(candidate.mean),
                     rounded_time(candidate.mean * candidate.spread));
}

Finding finding_of(const PoolFit& pool, const Unknown& unknown) {
  Finding finding{.concurrency_note = concurrency_note(pool, unknown),
                  .concurrency = own_option(unknown, pool.guess.option)};
  if (!unknown.handling_is_measured) {
    finding.service = service_text(pool.guess);
    finding.service_note = service_note(pool);
  }
  return finding;
}

std::vector<std::string> open_keys_of(const Unknown& unknown) {
  std::vector<std::string> keys;
  if (unknown.concurrency.empty()) return keys;
  for (const auto& setting : unknown.concurrency.front().settings) {
    const bool is_open = std::ranges::any_of(unknown.concurrency, [&](const auto& option) {
      return option.settings[keys.size()] != setting;
    });
    const std::string& path = setting.first;
    keys.push_back(is_open ? unknown.consumer + path.substr(path.rfind('.')) : "");
  }
  return keys;
}

void print_pool_fits(Page& page, const std::vector<PoolFit>& pools,
                     const std::vector<Unknown>& unknowns) {
  constexpr std::size_t kMostRows = 12;
  std::vector<const PoolFit*> busiest_first;
  busiest_first.reserve(pools.size());
  for (const PoolFit& pool : pools) busiest_first.push_back(&pool);
  std::ranges::stable_sort(busiest_first, std::greater(),
                           [](const PoolFit* pool) { return pool->load(pool->guess); });

  std::vector<std::vector<std::string>> rows{
      {"consumers", "handling time", "mean", "range", "busy", "range"}};
  std::size_t left_out = 0;
  for (const PoolFit* pool : busiest_first) {
    if (pool->clue == Clue::measured || pool->clue == Clue::no_messages) continue;
    if (rows.size() <= kMostRows) {
      rows.push_back(row_of(*pool));
    } else {
      ++left_out;
    }
  }
  if (rows.size() > 1) {
    page.line();
    page.table(rows, 2);
  }
  if (left_out > 0)
    page.line(fmt::format("  These are the busiest; scenario.yaml has {} more.", left_out),
              Tone::faint);
  print_open_questions(page, busiest_first);
  print_open_settings(page, busiest_first, unknowns);
}

}  // namespace brokersim::capture
