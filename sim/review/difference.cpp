#include "sim/review/difference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "sim/experiment/significance.hpp"
#include "sim/input/yaml_writer.hpp"
#include "sim/results/stored_summary.hpp"
#include "sim/terminal/figure_names.hpp"

namespace brokersim::review {
namespace {

using Finding = FigureChange::Finding;

/// A smaller change is not worth a word, however certain it is.
constexpr double kLeastRelativeChange = 0.01;

/// Nothing for a figure that would only repeat another, or that no interval describes.
std::optional<FigureName> compared_figure(const std::string& metric) {
  if (metric == "total.lost") return FigureName{"lost messages"};
  if (metric == "total.lost_confirmed") return FigureName{"lost confirmed messages"};
  // More workers raise it, and few systems mind.
  if (metric == "total.out_of_order")
    return FigureName{"messages out of order", FigureName::Better::neither};
  if (metric == "total.latency_ms.p50") return name_of_figure(metric);
  constexpr std::array kRepeats{".p50",       ".p90",      ".p95",
                                ".p999",      ".max",      ".final",
                                ".completed", ".enqueued", ".out_of_order_by_key",
                                "_share_max"};
  const auto ends_so = [&](const char* ending) { return metric.ends_with(ending); };
  return std::ranges::any_of(kRepeats, ends_so) ? std::nullopt : name_of_figure(metric);
}

bool grows_with_time(const std::string& metric) {
  constexpr std::array kSteady{".mean", ".p50", ".p99", ".throughput", "_share"};
  return std::ranges::none_of(kSteady, [&](const char* end) { return metric.ends_with(end); });
}

/// Throughput comes first.
using FiguresByName = std::map<std::pair<bool, std::string_view>, const Json*>;

FiguresByName figures_in(const Json& entry) {
  FiguresByName figures;
  for (const auto& [metric, figure] : entry.at("metrics").get_ref<const Json::object_t&>())
    figures[{metric != "total.throughput", metric}] = &figure;
  return figures;
}

/// A change that is large enough to matter, if chance does not explain it.
struct Candidate {
  std::size_t run = 0;
  std::size_t figure = 0;
  double chance = 1;
  Finding finding{};
};

class Differ {
 public:
  explicit Differ(bool share_seed) : share_seed_(share_seed) {}

  void add_run(const Json& older, const Json& newer) {
    RunDifference& run = difference_.runs.emplace_back(RunDifference{newer.at("name")});
    const bool is_as_long = older.at("duration_s") == newer.at("duration_s") &&
                            older.at("warmup_s") == newer.at("warmup_s");
    if (!is_as_long) note("The runs differ in length, so counts are not compared.");
    if (older.contains("error") || newer.contains("error"))
      note(fmt::format("A limit cut {} short, so it has no figures to compare.", run.name));
    if (older.contains("alternatives") || newer.contains("alternatives"))
      note("Only the best guess is compared, and not its ranges.");
    const auto given_up = [](const Json& entry) {
      return metric_in(entry, "total.lost").value + metric_in(entry, "total.discarded").value +
             metric_in(entry, "total.unroutable").value;
    };
    // Dropping the messages that would have waited longest would pass for being quick.
    drops_more_ = given_up(newer) > (1 + kLeastRelativeChange) * given_up(older);
    const FiguresByName before = figures_in(older);
    for (const auto& [key, figure] : figures_in(newer)) {
      const std::string metric(key.second);
      const auto old = before.find(key);
      const std::optional<FigureName> name = compared_figure(metric);
      if (old != before.end() && name && (is_as_long || !grows_with_time(metric)))
        add_figure(metric, *name, metric_from(*old->second), metric_from(*figure));
    }
  }

  void note(std::string text) {
    if (std::ranges::count(difference_.notes, text) == 0)
      difference_.notes.push_back(std::move(text));
  }

  Difference finish() && {
    // The totals have half of the 5% to themselves, so that many queues do not hide their changes.
    for (Family& family : families_) apply_holm(family, 0.025);
    return std::move(difference_);
  }

 private:
  struct Family {
    std::size_t tests = 0;
    std::vector<Candidate> candidates;
  };

  void add_figure(const std::string& metric, const FigureName& name, const Metric& before,
                  const Metric& after) {
    if (std::isnan(before.value) && std::isnan(after.value)) return;
    std::vector<FigureChange>& figures = difference_.runs.back().figures;
    const bool is_paired = share_seed_ && before.values.size() == after.values.size();
    const TestedDifference test = is_paired ? test_paired(after.values, before.values)
                                            : test_apart(after.values, before.values);
    const double change = after.value - before.value;
    FigureChange& figure = figures.emplace_back(
        FigureChange{metric, name.phrase, before, after, {change, test.estimate.ci95}});
    Family& family = families_[figure.is_total() ? 0 : 1];
    if (test.estimate.ci95 > 0) ++family.tests;
    if (std::abs(change) <= kLeastRelativeChange * std::abs(before.value)) return;
    figure.finding = std::isnan(test.chance) ? Finding::untested : Finding::within_chance;
    // A percentile is no mean, so the replications have to agree with its direction.
    if (!(change * test.estimate.value > 0) || std::isnan(test.chance)) return;
    const bool is_gain = (change > 0) == (name.better == FigureName::Better::higher);
    const bool is_neutral = name.better == FigureName::Better::neither ||
                            (is_gain && drops_more_ && !grows_with_time(metric));
    const Finding finding = is_neutral ? Finding::changed
                            : is_gain  ? Finding::better
                                       : Finding::worse;
    family.candidates.push_back(
        {difference_.runs.size() - 1, figures.size() - 1, test.chance, finding});
  }

  /// Holm's method (1979) keeps the chance of any false finding within `level`.
  void apply_holm(Family& family, double level) {
    std::ranges::sort(family.candidates, {}, &Candidate::chance);
    auto open = static_cast<double>(family.tests);
    for (const Candidate& candidate : family.candidates) {
      if (candidate.chance * open > level) return;
      if (candidate.chance > 0) --open;
      difference_.runs[candidate.run].figures[candidate.figure].finding = candidate.finding;
    }
  }

  bool share_seed_;
  /// Of the run that is being added.
  bool drops_more_ = false;
  Difference difference_;
  std::array<Family, 2> families_;
};

/// The paths of its parts, such as `queues.work`, from a metric that each kind always has.
std::set<std::string> parts_in(const Json& entry) {
  std::set<std::string> parts;
  for (const auto& [metric, figure] : entry.at("metrics").get_ref<const Json::object_t&>()) {
    for (const std::string_view own : {".generated", ".routed", ".enqueued", ".breaker_trips"}) {
      if (metric.ends_with(own) && !metric.starts_with("total."))
        parts.insert(name_of_part(metric.substr(0, metric.size() - own.size())));
    }
  }
  return parts;
}

void note_one_sided(Differ& differ, const std::set<std::string>& older,
                    const std::set<std::string>& newer) {
  const auto note = [&](const char* side, const auto& has, const auto& lacks) {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> only;
    std::ranges::set_difference(has, lacks, std::back_inserter(only));
    if (only.size() > kMostNamed) {
      only[kMostNamed - 1] = fmt::format("and {} more", only.size() - kMostNamed + 1);
      only.resize(kMostNamed);
    }
    if (!only.empty())
      differ.note(fmt::format("Only the {} side has {}.", side, fmt::join(only, ", ")));
  };
  note("old", older, newer);
  note("new", newer, older);
}

/// The items of a list of definitions are told apart by what they name, not by their places.
std::string label_in(const YamlNode& parent, const YamlNode& child) {
  if (parent.is_map()) return child.key;
  std::vector<std::string_view> words;
  for (const char* key : {"vhost", "name", "source", "destination", "routing_key"}) {
    const YamlNode* word = child.find(key);
    if (word != nullptr && !word->text.empty() && !word->is("/")) words.push_back(word->text);
  }
  return fmt::to_string(fmt::join(words, " "));
}

bool has_labels(const YamlNode* node) {
  if (node == nullptr || !(node->is_map() || node->is_list())) return false;
  std::set<std::string> labels{""};
  return node->is_map() || std::ranges::all_of(node->children, [&](const YamlNode& item) {
           return labels.insert(label_in(*node, item)).second;
         });
}

void add_changed_settings(const std::string& path, const YamlNode* older, const YamlNode* newer,
                          std::vector<std::string>& lines) {
  if (has_labels(older) && has_labels(newer)) {
    std::map<std::string, std::array<const YamlNode*, 2>> entries;
    for (const YamlNode& entry : older->children) entries[label_in(*older, entry)][0] = &entry;
    for (const YamlNode& entry : newer->children) entries[label_in(*newer, entry)][1] = &entry;
    for (const auto& [key, values] : entries) {
      if (path.empty() && (key == "name" || key == "description")) continue;
      add_changed_settings(path.empty() ? key : fmt::format("{}.{}", path, key), values[0],
                           values[1], lines);
    }
    return;
  }
  const std::string before = older != nullptr ? to_yaml_line(*older) : "not set";
  const std::string after = newer != nullptr ? to_yaml_line(*newer) : "not set";
  if (before == after) return;
  constexpr std::size_t kLongestPair = 160;
  lines.push_back(before.size() + after.size() > kLongestPair
                      ? path + " differs"
                      : fmt::format("{}: {} → {}", path, before, after));
}

}  // namespace

bool Difference::has(FigureChange::Finding finding) const {
  return std::ranges::any_of(runs, [&](const RunDifference& run) {
    return std::ranges::count(run.figures, finding, &FigureChange::finding) > 0;
  });
}

Difference difference_between(const Summary& older, const Summary& newer) {
  Differ differ(older.heading.at("seed") == newer.heading.at("seed"));
  const bool are_single = older.runs == 1 && newer.runs == 1;
  const auto name_of = [&](const Json& entry) {
    return are_single ? "" : "run " + entry.at("name").get<std::string>();
  };
  std::map<std::string, std::size_t> place_in_older;
  std::set<std::string> older_names;
  std::set<std::string> newer_names;
  for (std::size_t index = 0; index < older.runs; ++index)
    place_in_older.emplace(*older_names.insert(name_of(older.entry(index))).first, index);
  for (std::size_t index = 0; index < newer.runs; ++index) {
    const Json after = newer.entry(index);
    const auto [name, is_first] = newer_names.insert(name_of(after));
    if (!is_first || !older_names.contains(*name)) continue;
    const Json before = older.entry(place_in_older.at(*name));
    differ.add_run(before, after);
    if (!before.contains("error") && !after.contains("error"))
      note_one_sided(differ, parts_in(before), parts_in(after));
  }
  note_one_sided(differ, older_names, newer_names);
  return std::move(differ).finish();
}

std::vector<std::string> changed_settings(const YamlNode& older, const YamlNode& newer) {
  std::vector<std::string> lines;
  add_changed_settings("", &older, &newer, lines);
  // That is where a stored scenario keeps the definitions that it read.
  constexpr std::string_view kStoredFiles = "resolved.files.";
  for (std::string& line : lines) {
    if (line.starts_with(kStoredFiles)) line.erase(0, kStoredFiles.size());
  }
  return lines;
}

}  // namespace brokersim::review
