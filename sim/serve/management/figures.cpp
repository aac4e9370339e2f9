#include "sim/serve/management/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace brokersim::serve::api {

using engine::Figure;
using engine::History;

Figures::Figures(const Call& call)
    : now_(call.services.broker.now()),
      epoch_(call.services.broker.epoch()),
      are_disabled_(call.asks("disable_stats")),
      lengths_(range_in(call, "lengths")),
      rates_(range_in(call, "msg_rates")) {
  call.services.inspector().read_levels();
}

std::optional<Figures::Range> Figures::range_in(const Call& call, const std::string& kind) {
  const auto age = integer_of(call.request.parameter(kind + "_age").value_or(""));
  const auto step = integer_of(call.request.parameter(kind + "_incr").value_or(""));
  if (!age || !step) return std::nullopt;
  if (*step < 1 || *age < *step) {
    throw bad_request(fmt::format("{0}_incr must be from 1 to {0}_age", kind));
  }
  // Older samples are not kept.
  const std::int64_t longest = History::kLength / kSecond;
  return Range{std::min(*age, longest) * kSecond, std::min(*step, longest) * kSecond};
}

Time Figures::last_multiple_of(Duration step) const { return now_ - (epoch_ % step + now_) % step; }

void Figures::add(Json& target, const Column& column, const Histories& histories,
                  const std::optional<Range>& range) const {
  const auto value_at = [&](std::optional<Time> time) {
    std::int64_t sum = 0;
    for (const History* history : histories) {
      for (const Figure figure : column.summed) {
        sum += static_cast<std::int64_t>(time ? history->at(*time, figure) : (*history)[figure]);
      }
    }
    return sum;
  };
  const auto rate_of = [](std::int64_t change, Duration time) {
    return static_cast<double>(change) / to_seconds(std::max(time, kSecond));
  };

  // The rate covers the step under way too, so that it does not lag.
  const Time since = std::max<Time>(0, last_multiple_of(History::kStep) - History::kStep);
  const std::int64_t present = value_at({});
  Json details{{"rate", rate_of(present - value_at(since), now_ - since)}};
  if (range) {
    const Time newest = last_multiple_of(range->step);
    const std::int64_t steps = range->age / range->step;
    double sum = 0;
    for (std::int64_t back = 0; back <= steps; ++back) {
      const Time time = newest - back * range->step;
      const std::int64_t sample = value_at(time);
      sum += static_cast<double>(sample);
      details["samples"].push_back(
          {{"sample", sample}, {"timestamp", (epoch_ + time) / kMillisecond}});
    }
    const Duration length = steps * range->step;
    details["avg"] = sum / static_cast<double>(steps + 1);
    details["avg_rate"] = rate_of(value_at(newest) - value_at(newest - length), length);
  }
  target[column.name] = present;
  target[column.name + "_details"] = std::move(details);
}

void Figures::add_levels(Json& target, const Histories& histories) const {
  add(target, {"messages", {Figure::ready, Figure::unacked}}, histories, lengths_);
  add(target, {"messages_ready", {Figure::ready}}, histories, lengths_);
  add(target, {"messages_unacknowledged", {Figure::unacked}}, histories, lengths_);
}

void Figures::add_counters(Json& target, const std::vector<Column>& columns,
                           const Histories& histories) const {
  const auto has_moved = [&](const Column& column) {
    return std::ranges::any_of(
        histories, [&](const History* history) { return (*history)[column.summed.front()] > 0; });
  };
  if (are_disabled_ || std::ranges::none_of(columns, has_moved)) return;
  for (const Column& column : columns) add(target["message_stats"], column, histories, rates_);
}

std::vector<Figures::Column> Figures::with_deliveries(std::vector<Column> columns) {
  columns.insert(
      columns.end(),
      {{"deliver", {Figure::deliver}},
       {"deliver_no_ack", {Figure::deliver_no_ack}},
       {"get", {Figure::get}},
       {"get_no_ack", {Figure::get_no_ack}},
       {"get_empty", {Figure::get_empty}},
       {"deliver_get", {Figure::deliver, Figure::deliver_no_ack, Figure::get, Figure::get_no_ack}},
       {"redeliver", {Figure::redeliver}},
       {"ack", {Figure::ack}}});
  return columns;
}

void Figures::add_queue_counters(Json& target, const History* history) const {
  add_counters(target, with_deliveries({{"publish", {Figure::publish}}}), {history});
}

void Figures::add_exchange_counters(Json& target, const History* history) const {
  add_counters(target, {{"publish_in", {Figure::publish}}, {"publish_out", {Figure::publish_out}}},
               {history});
}

void Figures::add_channel_counters(Json& target, const Histories& histories) const {
  add_counters(target,
               with_deliveries({{"publish", {Figure::publish}},
                                {"confirm", {Figure::confirm}},
                                {"return_unroutable", {Figure::return_unroutable}},
                                {"drop_unroutable", {Figure::drop_unroutable}}}),
               histories);
}

}  // namespace brokersim::serve::api
