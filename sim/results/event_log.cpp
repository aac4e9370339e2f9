#include "sim/results/event_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "sim/input/suggestion.hpp"
#include "sim/metrics/limit_exceeded.hpp"
#include "sim/results/output_file.hpp"
#include "sim/results/summary.hpp"

namespace brokersim {
namespace {

/// Takes `:NUMBER` off the end of the text.
template <typename Number>
bool take_last_number(std::string_view& text, Number& number) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return false;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, number);
  if (error != std::errc{} || stop != end) return false;
  text = text.substr(0, colon);
  return true;
}

class EventWriter {
 public:
  explicit EventWriter(const std::filesystem::path& file) : file_(file) {}

  void write(const std::string& run, std::uint32_t replication, const Step& step) {
    line_.clear();
    const auto out = std::back_inserter(line_);
    fmt::format_to(out, R"({{"run":{},"replication":{},"time_s":{}.{:09},"event":"{}")",
                   quoted(run), replication, step.at / kSecond, step.at % kSecond, step.what);
    const std::string& producer = quoted(step.producer);
    fmt::format_to(out, R"(,"message":{}:{}:{}","producer":{})",
                   std::string_view(producer).substr(0, producer.size() - 1),
                   step.producer_instance, step.sequence, producer);
    add("child_of", step.child_of);
    add("exchange", step.exchange);
    add("queue", step.queue);
    add("consumer", step.consumer);
    if (!step.consumer.empty()) fmt::format_to(out, R"(,"instance":{})", step.consumer_instance);
    file_.write(line_ += "}\n");
  }

  void close() { file_.close(); }

 private:
  void add(const char* key, std::string_view name) {
    if (!name.empty()) fmt::format_to(std::back_inserter(line_), R"(,"{}":{})", key, quoted(name));
  }

  /// The same few names come millions of times.
  const std::string& quoted(std::string_view name) {
    const auto known = quoted_.find(name);
    if (known != quoted_.end()) return known->second;
    return quoted_[std::string(name)] = on_one_line(name);
  }

  OutputFile file_;
  std::string line_;
  std::map<std::string, std::string, std::less<>> quoted_;
};

}  // namespace

MessageFilter MessageFilter::parse(std::string_view text, const PlanList& plans) {
  const Origin origin = origin_named("--follow " + std::string(text));
  MessageFilter filter;
  if (!take_last_number(text, filter.sequence)) {
    throw InputError(origin, "that is not the name of a message",
                     "write PRODUCER:NUMBER or PRODUCER:INSTANCE:NUMBER, counting from 0");
  }
  std::vector<std::string> producers;
  for (std::size_t index = 0; index < plans.count; ++index) {
    const RunPlan plan = plans.at(index);
    for (const ProducerSpec& spec : plan.scenario.producers) {
      if (std::ranges::count(producers, spec.client.id) == 0) producers.push_back(spec.client.id);
    }
  }
  const auto is_producer = [&] { return std::ranges::find(producers, text) != producers.end(); };
  if (!is_producer()) take_last_number(text, filter.instance);
  filter.producer = text;
  if (is_producer()) return filter;
  const std::string suggestion = did_you_mean(text, producers);
  throw InputError(origin, "there is no producer " + filter.producer,
                   suggestion.empty() ? "name one of the scenario's producers" : suggestion);
}

void replay(const RunPlan& plan, std::uint32_t replication, const StepListener& listener) {
  try {
    replicate(plan.scenario, replication, {.on_step = listener});
  } catch (const LimitExceeded&) {
    // The run itself has reported the error, and the steps that led there are worth having.
    return;
  }
}

void write_event_log(const std::filesystem::path& file, const PlanList& plans,
                     const std::optional<MessageFilter>& filter) {
  EventWriter writer(file);
  for (std::size_t index = 0; index < plans.count; ++index) {
    const RunPlan plan = plans.at(index);
    for (std::uint32_t replication = 0; replication < plan.scenario.replications; ++replication) {
      const auto write = [&](const Step& step) {
        if (!filter || filter->matches(step)) writer.write(plan.name, replication, step);
      };
      replay(plan, replication, write);
    }
  }
  writer.close();
}

}  // namespace brokersim
