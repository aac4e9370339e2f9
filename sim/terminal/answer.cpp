#include "sim/terminal/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>

#include "sim/results/stored_summary.hpp"
#include "sim/terminal/figure_names.hpp"
#include "sim/terminal/run_facts.hpp"
#include "sim/terminal/units.hpp"

namespace brokersim {
namespace {

constexpr std::size_t kMostSentences = 2;
constexpr std::size_t kMostListed = 3;
/// A smaller difference is not worth a sentence, however certain it is.
constexpr double kLeastChange = 0.02;

constexpr const char* kThroughput = "total.throughput";
constexpr const char* kTailLatency = "total.latency_ms.p99";
constexpr const char* kLastCompletion = "total.last_completion_s";

using RunGroup = std::vector<const RunFacts*>;

/// A count may be a mean over replications.
std::string amount(const std::string& metric, double value) {
  const std::string text = human_value(metric, value);
  const bool is_count = std::isdigit(static_cast<unsigned char>(text.back())) != 0;
  return is_count && value >= 10 ? human_number(std::round(value)) : text;
}

/// "from 311 to 77 ms".
std::string from_to(const std::string& metric, double from, double to) {
  std::string first = amount(metric, from);
  const std::string second = amount(metric, to);
  const auto unit_at = [](const std::string& text) {
    return std::min(text.find(' '), text.size());
  };
  if (from == 0 || first.substr(unit_at(first)) == second.substr(unit_at(second)))
    first.erase(unit_at(first));
  return fmt::format("from {} to {}", first, second);
}

std::string listed(std::vector<std::string> items) {
  if (items.size() > kMostListed + 1) {
    items[kMostListed] = fmt::format("{} others", items.size() - kMostListed);
    items.resize(kMostListed + 1);
  }
  std::string text = items.front();
  for (std::size_t i = 1; i < items.size(); ++i)
    text += (i + 1 < items.size() ? ", " : " and ") + items[i];
  return text;
}

std::string names_in(const RunGroup& runs) {
  std::vector<std::string> names;
  for (const RunFacts* run : runs) names.push_back(run->name);
  return listed(std::move(names));
}

std::string plural(double count, std::string_view thing) {
  return fmt::format("{} {}{}", amount("", count), thing, count == 1 ? "" : "s");
}

class AnswerWriter {
 public:
  explicit AnswerWriter(const Summary& summary)
      : heading_(summary.heading),
        command_(heading_.at("command")),
        is_grid_(heading_.contains("axes")) {
    const auto& entry_at = summary.brief_entry ? summary.brief_entry : summary.entry;
    // The points of a grid share their expectations, but each variant has its own.
    std::vector<Json> entries;
    for (std::size_t i = 0; i < (is_grid_ ? std::min<std::size_t>(summary.runs, 1) : summary.runs);
         ++i)
      note_questions(entries.emplace_back(entry_at(i)));
    for (std::size_t i = 0; i < summary.runs; ++i) {
      const Json entry = i < entries.size() ? std::move(entries[i]) : entry_at(i);
      runs_.emplace_back(entry, questions_);
      if (!best_ && entry.at("parameters") == heading_.value("best", Json())) best_ = i;
    }
  }

  std::vector<std::string> sentences() && {
    if (runs_.empty()) return {};
    if (command_ == "tune") {
      say_tuned();
    } else if (command_ == "chaos") {
      say_searched();
    } else {
      say_failures();
      say_losses();
      say_growth();
      if (command_ == "theory") say_theory();
      if (runs_.size() == 1) {
        say_figures(runs_.front());
      } else {
        command_ == "live" ? say_real() : say_difference();
      }
    }
    sentences_.resize(std::min(sentences_.size(), kMostSentences));
    return std::move(sentences_);
  }

 private:
  /// Two runs that differ in a figure by more than chance explains.
  struct Contrast {
    std::string metric;
    FigureName figure;
    const RunFacts* from;
    const RunFacts* to;

    [[nodiscard]] bool rises() const { return (*to)[metric].value > (*from)[metric].value; }
    [[nodiscard]] bool is_gain() const {
      return rises() == (figure.better == FigureName::Better::higher);
    }
    [[nodiscard]] std::string values() const {
      return from_to(metric, (*from)[metric].value, (*to)[metric].value);
    }
    [[nodiscard]] std::string clause() const {
      return fmt::format("{} {} {}", rises() ? "raises" : "cuts", figure.phrase, values());
    }
  };

  /// The metrics that the expectations name are what the scenario asks about.
  void note_questions(const Json& entry) {
    for (const Json& checked : entry.at("expectations")) {
      if (!checked.contains("from_s") && !checked.contains("to_s"))
        questions_.push_back(checked.at("metric"));
    }
  }

  void say(std::string sentence) {
    sentence.front() =
        static_cast<char>(std::toupper(static_cast<unsigned char>(sentence.front())));
    sentences_.push_back(std::move(sentence) + ".");
  }

  [[nodiscard]] RunGroup where(const std::function<bool(const RunFacts&)>& holds) const {
    RunGroup group;
    for (const RunFacts& run : runs_) {
      if (holds(run)) group.push_back(&run);
    }
    return group;
  }

  /// Nothing if there is only one run.
  [[nodiscard]] std::string in_runs(const RunGroup& group) const {
    if (runs_.size() == 1) return "";
    if (is_grid_) return fmt::format(" at {} of {} points", group.size(), runs_.size());
    return group.size() == runs_.size() ? " in every run" : " with " + names_in(group);
  }

  /// What limits a claim, to go before it.
  [[nodiscard]] std::string caveat() const {
    if (runs_.front().is_guess) return "at the best guess, ";
    return heading_.at("replications") == 1 ? "in a single replication, " : "";
  }

  void say_failures() {
    const RunGroup cut = where([](const RunFacts& run) { return run.was_cut_short; });
    if (!cut.empty()) say("a limit cut the run short" + in_runs(cut));
    const RunGroup failed = where([](const RunFacts& run) { return run.failures > 0; });
    if (failed.empty()) return;
    const RunFacts& first = *failed.front();
    if (failed.size() == 1 && first.failures == 1)
      return say(fmt::format("an expectation fails{}: {}", in_runs(failed), first.failure));
    say(fmt::format("expectations fail{}, such as {}{}", in_runs(failed), first.failure,
                    failed.size() > 1 || is_grid_ ? " with " + first.name : ""));
  }

  void say_losses() {
    const auto lost = [](const RunFacts& run) { return run["total.lost"].value; };
    RunGroup losers = where([&](const RunFacts& run) { return lost(run) > 0; });
    if (losers.empty()) return;
    std::ranges::stable_sort(losers, std::greater(),
                             [&](const RunFacts* run) { return lost(*run); });
    const RunFacts& worst = *losers.front();
    const bool were_confirmed = worst["total.lost_confirmed"].value == lost(worst);
    const std::string messages =
        plural(lost(worst), were_confirmed ? "confirmed message" : "message");
    const char* verb = lost(worst) == 1 ? "is" : "are";
    if (runs_.size() == 1) return say(fmt::format("{} {} lost", messages, verb));
    if (is_grid_) return say(fmt::format("up to {} {} lost{}", messages, verb, in_runs(losers)));
    std::vector<std::string> losses{fmt::format("{} loses {}", worst.name, messages)};
    for (std::size_t i = 1; i < losers.size(); ++i)
      losses.push_back(fmt::format("{} {}", losers[i]->name, amount("", lost(*losers[i]))));
    const RunGroup safe = where([&](const RunFacts& run) { return lost(run) == 0; });
    say(listed(losses) + (safe.empty() ? ""
                                       : fmt::format("; {} {} none", names_in(safe),
                                                     safe.size() == 1 ? "loses" : "lose")));
  }

  void say_growth() {
    const RunGroup unstable = where([](const RunFacts& run) { return !run.growing.empty(); });
    if (unstable.empty()) return;
    const std::string& path = unstable.front()->growing;
    const bool is_one_place =
        path != "total" &&
        std::ranges::all_of(unstable, [&](const RunFacts* run) { return run->growing == path; });
    say(fmt::format("{} is still growing at the end{}",
                    is_one_place ? "the backlog of " + name_of_part(path) : "a backlog",
                    in_runs(unstable)));
  }

  void say_figures(const RunFacts& run) {
    if (run.was_cut_short) return;
    const double completed = run["total.completed"].value;
    const std::string latency =
        std::isnan(run[kTailLatency].value)
            ? ""
            : fmt::format(", with a median latency of {} and a p99 of {}",
                          run.text("total.latency_ms.p50"), run.text(kTailLatency));
    const std::string guess = run.is_guess ? caveat() : "";
    if (!(completed > 0)) {
      say("no message is completed");
    } else if (ends_early(run)) {
      say(fmt::format("{}{} {} done after {}{}", guess, plural(completed, "message"),
                      completed == 1 ? "is" : "are", run.text(kLastCompletion), latency));
    } else {
      say(fmt::format("{}throughput is {}{}", guess, run.text(kThroughput), latency));
    }
    std::vector<std::string> mishaps;
    for (const auto& [metric, fate] :
         {std::pair("total.discarded", "discarded"), std::pair("total.unroutable", "unroutable"),
          std::pair("total.duplicates", "handled again")}) {
      const double count = run[metric].value;
      if (count > 0)
        mishaps.push_back(
            fmt::format("{} {} {}", plural(count, "message"), count == 1 ? "is" : "are", fate));
    }
    if (!mishaps.empty()) say(listed(mishaps));
    if (run.expectations > 0 && run.failures == 0)
      say(run.is_doubtful ? "every expectation holds, though other seeds could say otherwise"
                          : "every expectation holds");
  }

  /// Then throughput would only be the count, spread over idle time.
  static bool ends_early(const RunFacts& run) {
    return run.has_done_all() && run[kLastCompletion].value < 0.8 * run.duration_s;
  }

  /// The half-width of the paired difference's interval; null with one replication.
  static double noise_between(const Metric& one, const Metric& other) {
    return estimate_paired_difference(one.values, other.values).ci95;
  }

  [[nodiscard]] bool differ(const std::string& metric, const RunFacts& from,
                            const RunFacts& to) const {
    const Metric& old = from[metric];
    const Metric& changed = to[metric];
    const double change = changed.value - old.value;
    if (!(std::abs(change) > kLeastChange * std::max(std::abs(old.value), std::abs(changed.value))))
      return false;
    if (heading_.at("replications") == 1) return true;
    // The widest of many gaps needs a wider interval. This is close to Bonferroni's correction.
    const auto others = static_cast<double>(runs_.size() - 1);
    const double widening = std::sqrt(1 + std::log(is_grid_ ? others * others : others) / 2);
    const auto [mean, noise] = estimate_paired_difference(changed.values, old.values);
    // A percentile or a maximum is no mean, so the replications have to agree with it.
    return std::min(std::abs(change), change > 0 ? mean : -mean) > widening * noise;
  }

  /// The runs that have the figure, best first. Of equals, that with the higher throughput leads.
  [[nodiscard]] RunGroup ranked_by(const std::string& metric, FigureName::Better better) const {
    // A run that leaves work undone has not finished sooner.
    RunGroup ranked = where([&](const RunFacts& run) {
      return !std::isnan(run[metric].value) && (metric != kLastCompletion || run.has_done_all());
    });
    const double sign = better == FigureName::Better::higher ? -1 : 1;
    std::ranges::stable_sort(ranked, {}, [&](const RunFacts* run) {
      return std::pair(sign * (*run)[metric].value, -std::fmax(0, (*run)[kThroughput].value));
    });
    return ranked;
  }

  /// From the first run to the best or the worst. In a grid, from the worst to the best.
  [[nodiscard]] std::optional<Contrast> contrast_in(const std::string& metric, bool to_best) const {
    const std::optional<FigureName> figure = name_of_figure(metric);
    RunGroup ranked = figure ? ranked_by(metric, figure->better) : RunGroup();
    if (!figure || ranked.empty()) return std::nullopt;
    const RunFacts* from = is_grid_ ? ranked.back() : &runs_.front();
    if (std::ranges::count(ranked, from) == 0) return std::nullopt;
    if (!to_best) std::ranges::reverse(ranked);
    // A better figure is no advice if it comes with a loss or a growing backlog.
    if (to_best && !is_grid_) std::ranges::stable_partition(ranked, &RunFacts::is_sound);
    for (const RunFacts* to : ranked) {
      Contrast contrast{metric, *figure, from, to};
      const bool is_wanted =
          figure->better == FigureName::Better::neither || contrast.is_gain() == to_best;
      if (is_wanted && differ(metric, *from, *to)) return contrast;
    }
    return std::nullopt;
  }

  /// A gain in the figures that the expectations name most often, else a loss in those, and else
  /// any change in a usual one.
  [[nodiscard]] std::optional<Contrast> main_contrast() const {
    std::vector<std::string> asked = questions_;
    std::ranges::stable_sort(asked, std::greater(), [&](const std::string& metric) {
      return std::ranges::count(questions_, metric);
    });
    std::vector<std::vector<std::string>> rounds{asked};
    if (std::ranges::all_of(runs_, ends_early)) rounds.push_back({kLastCompletion});
    for (const char* usual : {kThroughput, kTailLatency, "total.latency_ms.mean", "total.discarded",
                              "total.unroutable", "total.duplicates", "total.latency_ms.max"})
      rounds.push_back({usual});
    for (const std::vector<std::string>& metrics : rounds) {
      for (const bool to_best : {true, false}) {
        for (const std::string& metric : metrics) {
          if (auto contrast = contrast_in(metric, to_best)) return contrast;
        }
      }
    }
    return std::nullopt;
  }

  /// What the change costs or brings besides.
  [[nodiscard]] std::string side_effect(const Contrast& main) const {
    const bool is_about_rate = main.metric.ends_with(".throughput");
    // The latencies of different numbers of messages say little side by side.
    if (main.metric == kLastCompletion || main.metric.ends_with(".completed") ||
        (!is_about_rate && ends_early(*main.from) && ends_early(*main.to)))
      return "";
    const std::string metric = is_about_rate ? kTailLatency : kThroughput;
    if (differ(metric, *main.from, *main.to)) {
      const Contrast side{metric, name_of_figure(metric).value_or(FigureName{}), main.from,
                          main.to};
      const bool is_trade =
          side.is_gain() != main.is_gain() && main.figure.better != FigureName::Better::neither;
      if (!is_trade) return ", and " + side.clause();
      return (side.rises() == main.rises() ? ", but also " : ", but ") + side.clause();
    }
    const Metric& old = (*main.from)[metric];
    const Metric& changed = (*main.to)[metric];
    const double widest =
        std::abs(changed.value - old.value) + std::fmax(0, noise_between(old, changed));
    return !is_about_rate && widest < kLeastChange * old.value ? ", at the same throughput" : "";
  }

  void say_difference() {
    const std::optional<Contrast> main = main_contrast();
    if (!main) {
      const bool is_uncertain = std::ranges::any_of(runs_, [&](const RunFacts& run) {
        const Metric& first = runs_.front()[kTailLatency];
        return noise_between(first, run[kTailLatency]) > 5 * kLeastChange * first.value;
      });
      say(caveat() + (is_uncertain ? "any difference in throughput or latency is within chance; "
                                     "more replications may show one"
                                   : "there is no clear difference in throughput or latency"));
      return say_figures_of_first();
    }
    const std::string& metric = main->metric;
    const auto value_in = [&](const RunFacts* run) { return amount(metric, (*run)[metric].value); };
    if (is_grid_) {
      return say(fmt::format("{}over {} points, {} ranges from {} at {} to {} at {}", caveat(),
                             runs_.size(), main->figure.phrase, value_in(main->from),
                             main->from->name, value_in(main->to), main->to->name));
    }
    const std::string side = side_effect(*main);
    say(fmt::format("{}compared with {}, {} {}{}", caveat(), main->from->name, main->to->name,
                    main->clause(), side));
    std::vector<std::string> others;
    for (const RunFacts& run : runs_) {
      if (&run == main->from || &run == main->to || std::isnan(run[metric].value)) continue;
      others.push_back(
          fmt::format("{}{} {}", run.name, others.empty() ? " gives" : "", value_in(&run)));
    }
    if (others.empty()) return;
    // After the values of a second figure, a bare value would be taken for one of those.
    const bool is_ambiguous = side.find(" from ") != std::string::npos;
    say((is_ambiguous ? fmt::format("for {}, ", main->figure.phrase) : "") + listed(others));
  }

  void say_figures_of_first() {
    const RunFacts& first = runs_.front();
    if (std::isnan(first[kTailLatency].value)) return;
    say(fmt::format("with {}, throughput is {} and p99 latency {}", first.name,
                    first.text(kThroughput), first.text(kTailLatency)));
  }

  void say_tuned() {
    const std::string path = heading_.at("axes").front();
    if (!best_) {
      say(fmt::format("no value of {} that was tried meets every expectation", path));
      const RunGroup failed = where([](const RunFacts& run) { return run.failures > 0; });
      if (!failed.empty())
        say(fmt::format("{} fails {}", failed.back()->name, failed.back()->failure));
      return;
    }
    const RunFacts& best = runs_[*best_];
    say(fmt::format("{}the {} {} that meets every expectation is {}{}",
                    best.is_guess ? caveat() : "",
                    heading_.at("search").contains("minimize") ? "least" : "greatest", path,
                    parameter_text(heading_.at("best").front()),
                    best.is_doubtful ? ", though other seeds could give its neighbour" : ""));
    say_figures(best);
  }

  void say_searched() {
    const Json& found = heading_.at("counterexample");
    const RunFacts& run = runs_.front();
    if (found.is_null()) {
      return say(fmt::format("every expectation held under {} of faults",
                             plural(heading_.at("schedules").get<double>(), "schedule")));
    }
    const auto faults = static_cast<double>(found.at("faults").size());
    const std::string what = run.failures > 0 ? run.failure : "the run";
    say(faults == 0 ? fmt::format("with no fault added, {} already fails", what)
                    : fmt::format("{} {} enough to break {}", plural(faults, "fault"),
                                  faults == 1 ? "is" : "are", what));
    say_losses();
  }

  void say_theory() {
    const Json& theory = heading_.at("theory");
    for (const std::string metric : {"total.latency_ms.mean", kThroughput}) {
      const double exact = number_in(theory.at("metrics").value(metric, Json()));
      const Metric& simulated = runs_.front()[metric];
      if (std::isnan(exact) || std::isnan(simulated.value)) continue;
      const bool agrees = std::abs(simulated.value - exact) <= simulated.ci95 + 1e-9;
      return say(fmt::format("theory ({}) puts {} at {}; the simulation gives {}{}",
                             theory.at("model").get<std::string>(),
                             name_of_figure(metric).value_or(FigureName{}).phrase,
                             human_value(metric, exact), runs_.front().text(metric),
                             std::isnan(simulated.ci95) ? ""
                             : agrees                   ? ", which agrees"
                                                        : ", and its interval misses that"));
    }
  }

  void say_real() {
    const RunFacts& real = runs_.front();
    const RunFacts& simulated = runs_.back();
    say(
        fmt::format("the real broker gave a throughput of {} and a p99 latency of {}; the "
                    "simulation gives {} and {}",
                    real.text(kThroughput), real.text(kTailLatency), simulated.text(kThroughput),
                    simulated.text(kTailLatency)));
  }

  const Json& heading_;
  std::string command_;
  /// A sweep or a search, whose runs are points.
  bool is_grid_;
  std::vector<std::string> questions_;
  std::vector<RunFacts> runs_;
  std::optional<std::size_t> best_;
  std::vector<std::string> sentences_;
};

}  // namespace

std::vector<std::string> answer_of(const Summary& summary) {
  return AnswerWriter(summary).sentences();
}

}  // namespace brokersim
