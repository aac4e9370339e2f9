#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/nodes.hpp"
#include "engine/queue/queue.hpp"
#include "engine/stream/log.hpp"
#include "engine/stream/reader.hpp"
#include "engine/stream/stored_form.hpp"

namespace brokersim::engine {

/// A queue from which reading removes nothing. All that arrives in one command of the broker is one
/// chunk, which readers get when the command is over. A delivery is no copy: it only uses credit.
///
/// A channel reads from the replica on its own node, so even in a cluster its consumers have the
/// stream itself as their port. The log holds only what a majority of the replicas have.
class Stream final : public Queue {
 public:
  Stream(Context& context, QueueIdentity identity, const Catalog& catalog);

  Admission enqueue(const Envelope& envelope, Sender* sender) override;
  void consume(Consumer& consumer) override;
  void settle(Consumer& consumer, Messages messages) override;
  void requeue(Consumer& consumer, Messages messages) override { discard(consumer, messages); }
  void discard(Consumer& consumer, Messages messages) override;
  void credit(Receiver& receiver) override;

  [[nodiscard]] Status check_deletion(bool /*if_unused*/, bool /*if_empty*/) const override {
    return {};
  }
  [[nodiscard]] Status check_purge() const override;
  std::uint64_t purge() override { return 0; }
  void configure(const QueueConfiguration& configuration) override;
  void restart() override {}
  [[nodiscard]] std::uint64_t declared_count() const override;
  std::uint32_t declared() override { return 0; }
  void dissolve(RemovalReason reason) override;
  void for_each_copy(const std::function<void(const Copy&)>& visit) const override;

  [[nodiscard]] const Log& log() const { return log_; }

  // For clusters.
  /// Whether a subscription on that node finds a running replica.
  void set_served(NodeId node, bool is_served) { unserved_[node] = !is_served; }
  /// The readers on that node may go up to the offset.
  void reveal(NodeId node, std::uint64_t end);
  /// No replica has what is at the offset or later.
  void lose_from(std::uint64_t offset);

 private:
  [[nodiscard]] Status check_subscription(const Consumer& consumer) const override;
  void subscribe(Consumer& consumer) override;
  void cancel(Consumer& consumer) override;
  void disconnect(std::span<Holding> holdings) override;
  [[nodiscard]] Status check_get() const override;
  std::uint64_t get(Consumer& /*consumer*/) override { return 0; }
  [[nodiscard]] bool in_use() const override { return true; }
  // A stream has no entries in the message store.
  MessageId take_next() override { return kNone<MessageId>; }
  void shelve(MessageId /*id*/) override {}
  void for_each_ready(const std::function<void(MessageId)>& /*visit*/) const override {}

  // Writing and retention: stream.cpp.
  Envelope keep(const Envelope& envelope);
  void note_writer(Sender& sender);
  void close_chunk();
  [[nodiscard]] bool is_segment_full() const;
  void roll();
  void roll_while_idle();
  void apply_retention();
  void delete_oldest(RemovalReason reason);
  void release_unread_segments();
  void release(const Segment& segment, RemovalReason reason);
  void release(const RecordPosition& position, RemovalReason reason);
  void note_count();
  [[nodiscard]] std::uint64_t offset_span() const;

  // Reading: stream_reading.cpp.
  void give_credit(Consumer& consumer, std::size_t count, bool acked);
  /// Whether the reader is left waiting for the next chunk.
  bool serve(StreamReader& reader);
  void open_next_segment(StreamReader& reader);
  bool enter_chunk(StreamReader& reader, const RecordPosition& position);
  void send(StreamReader& reader, const RecordPosition& position);
  [[nodiscard]] StreamEntry describe(const RecordPosition& position) const;
  static Entry entry_of(const RecordPosition& position);

  struct DeletedSegment {
    std::unique_ptr<Segment> segment;
    RemovalReason reason{};
  };

  const Catalog& catalog_;
  Log log_;
  /// Retention has deleted these, but a reader has them open.
  std::vector<DeletedSegment> deleted_;
  std::optional<StoredForms> forms_;
  /// Its annotations are shared by all the messages that came without any.
  Envelope plain_;
  Retention retention_;
  std::uint64_t segment_bytes_ = 0;
  std::uint32_t chunks_in_segment_ = 0;
  /// The channels that have published, whose sequence numbers begin each new segment.
  std::uint32_t writers_ = 0;

  /// Readers go up to here. What follows is the chunk that is being written.
  std::uint64_t closed_end_ = 0;
  bool is_chunk_open_ = false;
  bool chunk_has_filter_ = false;
  bool chunk_began_segment_ = false;
  const Sender* chunk_writer_ = nullptr;

  std::list<StreamReader> readers_;
  // By node.
  std::array<std::uint64_t, kMostNodes> revealed_{};
  NodeSet unserved_;

  /// What the latest tick of the statistics before `changed_at_` found.
  std::uint64_t ticked_count_ = 0;
  Time changed_at_ = 0;
  Timer command_over_;
  Timer age_check_;
};

}  // namespace brokersim::engine
