#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>
#include <set>
#include <utility>

#include "sim/capture/describe/describing.hpp"
#include "sim/capture/describe/id_maker.hpp"
#include "sim/capture/describe/queue_sorter.hpp"
#include "sim/input/text.hpp"
#include "sim/scenario/definitions/forms.hpp"

namespace brokersim::capture {
namespace {

/// What the instances of a group have in common.
struct Likeness {
  std::vector<std::size_t> queues;
  int prefetch = 0;
  bool prefetch_is_shared = false;
  bool acks = true;
  int priority = 0;
  std::string product;
  std::string framework;
  bool polls = false;

  auto operator<=>(const Likeness&) const = default;
};

std::string property_of(const ObservedConnection& connection, const std::string& name) {
  const auto found = connection.client.find(name);
  return found != connection.client.end() ? lower_case(found->second) : "";
}

/// One thread serves all of a connection's channels in these.
bool is_single_threaded(const std::string& product) {
  return product.starts_with("pika") || holds_any(product, {"php", "py-amqp"}) ||
         product == "amqplib";
}

const char* sign_of(const std::string& framework) {
  if (framework == "celery") return "a py-amqp client beside Celery's own queues or exchanges";
  if (framework == "symfony") return "a php-amqp client that polls";
  return "from the client's properties";
}

class GroupFinder {
 public:
  explicit GroupFinder(Describing& work) : work_(work), observations_(work.observations) {
    for (const ObservedConnection& connection : observations_.connections)
      connections_[connection.name] = &connection;
    const auto look_for_celery = [&](const auto& items) {
      for (const auto& item : items) {
        if (item.id.name == "celery" || is_celery_control(item.id.name))
          celery_vhosts_.insert(item.id.vhost);
      }
    };
    look_for_celery(observations_.queues);
    look_for_celery(observations_.exchanges);
  }

  void find() {
    work_.readers.resize(work_.description.queues.size());
    add_subscribers();
    undo_widened_prefetch();
    add_pollers();
    // The largest group of a queue gets its name.
    std::vector<std::pair<Likeness, std::vector<SeenInstance>>> alike(alike_.begin(), alike_.end());
    std::ranges::stable_sort(alike, [](const auto& one, const auto& other) {
      if (one.first.queues != other.first.queues) return one.first.queues < other.first.queues;
      return one.second.size() > other.second.size();
    });
    for (auto& [likeness, instances] : alike) add_listed_group(likeness, std::move(instances));
    for (std::size_t queue = 0; queue < work_.readers.size(); ++queue) {
      if (work_.readers[queue].empty()) add_unlisted_group(queue);
    }
    share_out_deliveries();
  }

 private:
  [[nodiscard]] Likeness client_of(const std::string& connection_name) const {
    const auto found = connections_.find(connection_name);
    if (found == connections_.end()) return {};
    const ObservedConnection& connection = *found->second;
    Likeness likeness{.product = property_of(connection, "product")};
    if (likeness.product == "py-amqp" && celery_vhosts_.contains(connection.vhost)) {
      likeness.framework = "celery";
    } else if (property_of(connection, "client_api") == "masstransit") {
      likeness.framework = "masstransit";
    } else if (holds_any(property_of(connection, "connection_name"),
                         {"connectionfactory#", "springamqp#"})) {
      likeness.framework = "spring";
    }
    return likeness;
  }

  /// Consumers make one instance if they share a thread, their settings and their time, and read
  /// different queues.
  void add_subscribers() {
    using Instances = std::vector<std::pair<Likeness, SeenInstance>>;
    std::map<std::pair<std::string, Likeness>, Instances> threads;
    for (const ObservedConsumer& consumer : observations_.consumers) {
      const auto queue = work_.topology.queue_named(consumer.queue);
      if (!queue) continue;
      Likeness likeness = client_of(consumer.connection);
      likeness.acks = consumer.acks;
      likeness.priority = consumer.priority;
      likeness.prefetch_is_shared =
          consumer.acks && consumer.global_prefetch > 0 &&
          (consumer.prefetch == 0 || consumer.global_prefetch <= consumer.prefetch);
      if (consumer.acks)
        likeness.prefetch =
            likeness.prefetch_is_shared ? consumer.global_prefetch : consumer.prefetch;

      const std::string& thread =
          is_single_threaded(likeness.product) ? consumer.connection : consumer.channel;
      Instances& instances = threads[{thread, likeness}];
      const auto can_take = [&](const auto& instance) {
        const auto is_near = [&](const std::optional<double>& one,
                                 const std::optional<double>& other) {
          return one.has_value() == other.has_value() &&
                 std::abs(one.value_or(0) - other.value_or(0)) <= 2 * work_.intervals.length();
        };
        return !thread.empty() && likeness.framework != "masstransit" &&
               std::ranges::count(instance.first.queues, *queue) == 0 &&
               is_near(instance.second.presence.from, consumer.presence.from) &&
               is_near(instance.second.presence.until, consumer.presence.until);
      };
      auto instance = std::ranges::find_if(instances, can_take);
      if (instance == instances.end()) {
        instance = instances.insert(
            instance,
            {likeness, {.connection = consumer.connection, .presence = consumer.presence}});
      }
      instance->first.queues.push_back(*queue);
      if (std::ranges::count(instance->second.channels, consumer.channel) == 0)
        instance->second.channels.push_back(consumer.channel);
    }
    for (auto& [thread, instances] : threads) {
      for (auto& [likeness, instance] : instances) {
        std::ranges::sort(likeness.queues);
        alike_[likeness].push_back(std::move(instance));
      }
    }
  }

  /// Celery adds one for each scheduled task that a worker holds, so alike workers can differ.
  /// Workers of another size have at least half as much again.
  void undo_widened_prefetch() {
    for (auto next = alike_.begin(); next != alike_.end();) {
      const auto least = next++;
      if (least->first.framework != "celery" || !least->first.prefetch_is_shared) continue;
      while (next != alike_.end()) {
        Likeness narrowed = next->first;
        narrowed.prefetch = least->first.prefetch;
        if (narrowed != least->first || 2 * next->first.prefetch >= 3 * narrowed.prefetch) break;
        std::ranges::copy(next->second, std::back_inserter(least->second));
        next = alike_.erase(next);
      }
    }
  }

  /// The broker does not say which channel polls which queue, so all of a virtual host's are taken
  /// to poll all.
  void add_pollers() {
    std::map<std::string, Likeness> polled;
    for (std::size_t queue = 0; queue < work_.readers.size(); ++queue) {
      const double acked = total_of(work_.gains(queue, &ObservedQueue::got));
      const double got = acked + total_of(work_.gains(queue, &ObservedQueue::got_no_ack));
      // A look at a message from the management page is a get too.
      if (got <= total_of(work_.deliveries(queue)) / 2) continue;
      Likeness& likeness = polled[work_.description.queues[queue].name.vhost];
      likeness.queues.push_back(queue);
      likeness.acks = acked > got / 2;
      likeness.polls = true;
    }
    std::set<std::string> subscribed;
    for (const ObservedConsumer& consumer : observations_.consumers)
      subscribed.insert(consumer.channel);
    for (auto& [vhost, likeness] : polled) {
      std::vector<SeenInstance> instances;
      for (const ObservedChannel& channel : observations_.channels) {
        if (channel.vhost != vhost || subscribed.contains(channel.name) ||
            channel.delivered.increase() + channel.acked.increase() <= 0) {
          continue;
        }
        instances.push_back({channel.connection, {channel.name}, channel.presence});
        likeness.product = client_of(channel.connection).product;
      }
      if (likeness.product == "php-amqp" && likeness.acks) likeness.framework = "symfony";
      alike_[likeness] = std::move(instances);
    }
  }

  void add_listed_group(const Likeness& likeness, std::vector<SeenInstance> instances) {
    const auto count_at = [&](double at) {
      const auto is_there = [&](const SeenInstance& instance) {
        return is_present(instance.presence, at);
      };
      return instances.empty() ? 1 : static_cast<int>(std::ranges::count_if(instances, is_there));
    };
    DescribedGroup& group = add_group(likeness, count_at);
    group.count.evidence = {Basis::measured};
    if (likeness.polls) {
      group.count.evidence = instances.empty()
                                 ? Evidence{Basis::assumed, "no channel that polls was seen"}
                                 : Evidence{Basis::inferred, "the channels that poll"};
      group.poll = {1, {Basis::assumed, "the pause after finding nothing"}};
    }
    work_.seen.back().instances = std::move(instances);
  }

  /// A source may count a queue's consumers without listing them, or miss brief ones.
  void add_unlisted_group(std::size_t queue) {
    const auto count_at = [&](double at) {
      return static_cast<int>(std::lround(work_.level(queue, &ObservedQueue::consumers, at)));
    };
    bool is_counted = false;
    for (std::size_t i = 0; i < work_.intervals.size(); ++i)
      is_counted |= count_at(middle_of(i)) > 0;
    const double deliveries = total_of(work_.deliveries(queue));
    if (!is_counted && deliveries <= 0) return;
    const Likeness likeness{
        .queues = {queue},
        .acks = total_of(work_.gains(queue, &ObservedQueue::delivered_no_ack)) <= deliveries / 2};
    add_group(likeness, [&](double at) { return is_counted ? count_at(at) : 1; }).count.evidence =
        is_counted ? Evidence{Basis::measured} : Evidence{Basis::assumed, "no consumer was seen"};
  }

  [[nodiscard]] double middle_of(std::size_t interval) const {
    return work_.intervals.start_of(interval) + work_.intervals.length() / 2;
  }

  [[nodiscard]] std::string stem_for(const std::vector<std::size_t>& queues) const {
    constexpr std::size_t kMostNamed = 2;
    std::string stem;
    for (std::size_t i = 0; i < std::min(queues.size(), kMostNamed); ++i)
      stem += (i > 0 ? "+" : "") + work_.description.queues[queues[i]].id;
    return queues.size() > kMostNamed ? fmt::format("{}+{}-more", stem, queues.size() - kMostNamed)
                                      : stem;
  }

  DescribedGroup& add_group(const Likeness& likeness, const auto& count_at) {
    DescribedGroup group{
        .id = ids_.make(stem_for(likeness.queues)),
        .queues = likeness.queues,
        .count = {count_at(middle_of(0))},
        .framework = {likeness.framework, {Basis::inferred, sign_of(likeness.framework)}},
        .prefetch_is_shared = likeness.prefetch_is_shared,
        .priority = likeness.priority};
    SeenGroup seen{.product = likeness.product,
                   .prefetch = likeness.prefetch,
                   .acks = likeness.acks,
                   .handled = work_.intervals.zeros()};
    int last = group.count.value;
    for (std::size_t i = 0; i < work_.intervals.size(); ++i) {
      const int count = count_at(middle_of(i));
      if (count != std::exchange(last, count))
        group.count_changes.push_back({work_.intervals.start_of(i), count});
      seen.mean_count += count / static_cast<double>(work_.intervals.size());
      seen.most_instances = std::max(seen.most_instances, count);
    }
    for (const std::size_t queue : group.queues) {
      work_.readers[queue].push_back(work_.seen.size());
      work_.description.queues[queue].is_consumed = true;
    }
    work_.seen.push_back(std::move(seen));
    return work_.description.groups.emplace_back(std::move(group));
  }

  void share_out_deliveries() {
    for (std::size_t queue = 0; queue < work_.readers.size(); ++queue) {
      double instances = 0;
      for (const std::size_t group : work_.readers[queue])
        instances += work_.seen[group].mean_count;
      if (instances <= 0) continue;
      const Counts deliveries = work_.deliveries(queue);
      for (const std::size_t group : work_.readers[queue])
        add_to(work_.seen[group].handled, deliveries, work_.seen[group].mean_count / instances);
    }
  }

  Describing& work_;
  const Observations& observations_;
  std::map<std::string, const ObservedConnection*> connections_;
  std::set<std::string> celery_vhosts_;
  std::map<Likeness, std::vector<SeenInstance>> alike_;
  IdMaker ids_;
};

}  // namespace

void find_groups(Describing& work) { GroupFinder(work).find(); }

}  // namespace brokersim::capture
