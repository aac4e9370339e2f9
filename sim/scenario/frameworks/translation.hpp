#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/input/mistakes.hpp"
#include "sim/input/yaml_node.hpp"
#include "sim/scenario/frameworks/settings.hpp"
#include "sim/scenario/spec/scenario.hpp"

namespace brokersim::frameworks {

/// A name as YAML text.
std::string yaml_text(std::string_view name);

/// The ids in a consumer's `queue`, as far as they are well formed.
std::vector<std::string> queues_of(const YamlNode& consumer);

/// Writes the plain keys for one consumer's framework into a scenario's tree. Values are given as
/// YAML text, and `from` names the settings that they come from. A key that the user wrote stays:
/// it replaces a default, but is a mistake if it contradicts a setting that is written too.
class Translation {
 public:
  using Path = std::vector<std::string>;
  using Sources = Settings::Patterns;

  /// What all consumers of a scenario must agree on, by subject.
  using Agreements = std::map<std::string, std::string>;

  Translation(YamlNode& root, std::string consumer, Origin origin, const Settings& settings,
              std::shared_ptr<Agreements> agreements, Mistakes& mistakes);

  /// A plain key of the consumer, or null. Like any node here, it is valid until the next change.
  [[nodiscard]] const YamlNode* find(std::string_view key) const { return consumer().find(key); }
  void set(const std::string& key, const std::string& value, const Sources& from = {});
  void set_at(const Path& path, const std::string& value, const Sources& from = {});

  /// For a value that is written outside the consumer, and so holds for other consumers too.
  void agree_on(const std::string& subject, const std::string& value, const Sources& from);
  /// Each instance ends after one message, which changes the defaults for how many it takes.
  [[nodiscard]] bool runs_as_jobs() const;

  [[nodiscard]] std::vector<std::string> queues() const { return queues_of(consumer()); }
  /// The name by which the broker knows it, which is also its routing key.
  [[nodiscard]] std::string queue_name(const std::string& id) const;
  [[nodiscard]] bool reads_quorum_queue() const;
  /// Adds it, unless the scenario has it.
  void declare_queue(const std::string& id, const std::string& fields = "{}");
  void declare_own_queues();
  /// Sets a field of each of the consumer's queues.
  void set_on_queues(const Path& field, const std::string& value, const Sources& from);
  /// An exchange that delays each message by its `delay`, and routes by the queues' names.
  void declare_delayed_exchange(const std::string& id);

  /// The ids of all producers that name no exchange.
  [[nodiscard]] std::vector<std::string> direct_producers() const;
  /// The producers that send to the consumer's queues: directly, by a trace's keys, or through the
  /// scenario's own bindings.
  [[nodiscard]] std::vector<std::string> own_producers() const;
  /// Whether messages may also come from a consumer's `publishes`, or through imported bindings.
  [[nodiscard]] bool may_have_other_senders() const;
  [[nodiscard]] const YamlNode& producer(const std::string& id) const;
  /// Sets the key only if the producer leaves it out, as a call's option overrides a setting.
  void set_producer_default(const std::string& id, const std::string& key, const std::string& value,
                            const Sources& from = {});
  /// Replaces the producer's `due_in` by a wait in that delayed exchange.
  void delay_in_exchange(const std::string& producer_id, const std::string& exchange);
  /// Replaces its `due_in` and its routing key by a wait in that queue.
  void delay_in_queue(const std::string& producer_id, const std::string& queue);

  /// Makes each instance that many, in `count` and wherever the timeline counts them.
  void multiply_instances(std::int64_t factor, const Sources& from);

  /// A mistake at the first of the settings that is written, or else at the framework's name.
  void fail(const Sources& at, std::string cause, std::string remedy);
  void warn(std::string code, std::string message);

  /// `PATH: VALUE`, for each change.
  [[nodiscard]] const std::vector<std::string>& changes() const { return changes_; }
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] const YamlNode& consumer() const;
  [[nodiscard]] const YamlNode* find_queue(const std::string& id) const;
  [[nodiscard]] bool is_bound_to(const std::string& exchange, const YamlNode* key) const;
  [[nodiscard]] std::string vhost() const;
  /// Empty unless the consumer names one, by `site` or in its id.
  [[nodiscard]] std::string site() const;
  [[nodiscard]] Origin origin_of(const Sources& from) const;
  /// With the consumer's virtual host, if it has one of its own.
  [[nodiscard]] std::string in_vhost(const std::string& fields) const;
  void multiply(YamlNode& count, std::int64_t factor, const std::string& path);
  void multiply_in_timeline(YamlNode& entry, std::int64_t factor, const std::string& path);

  YamlNode& root_;
  std::string consumer_;
  Origin origin_;
  const Settings& settings_;
  std::shared_ptr<Agreements> agreements_;
  Mistakes& mistakes_;
  std::vector<std::string> changes_;
  std::vector<Warning> warnings_;
};

}  // namespace brokersim::frameworks
