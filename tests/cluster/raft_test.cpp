#include "engine/cluster/raft.hpp"

#include <deque>
#include <set>
#include <utility>
#include <vector>

#include "tests/support/catch.hpp"

namespace brokersim::engine {
namespace {

/// Three members, whose messages and syncs happen only when a test says so.
class HandDrivenGroup final : RaftEffects {
 public:
  void submit(NodeId leader, std::uint64_t value) {
    raft.submit(leader, {.subject = 0, .value = value});
  }

  /// Delivers messages until there are none, except those to or from `cut_off`, which are lost.
  void talk(NodeId cut_off = kNoNode) {
    for (; !messages_.empty(); messages_.pop_front()) {
      const RaftMessage message = messages_.front();
      if (message.from != cut_off && message.to != cut_off) raft.receive(message);
    }
  }

  void sync_disk(NodeId member) {
    while (syncing_.erase(member) > 0) raft.synced(member);
  }

  void settle(NodeId cut_off = kNoNode) {
    while (!messages_.empty() || !syncing_.empty()) {
      for (const NodeId member : raft.members()) sync_disk(member);
      talk(cut_off);
    }
  }

  void part(NodeId member) { tell_each_other(member, &Raft::peer_down); }
  void rejoin(NodeId member) { tell_each_other(member, &Raft::peer_up); }

  void restart(NodeId member, NodeFailure failure) {
    syncing_.erase(member);
    raft.halt(member, failure);
    raft.start(member);
    part(member);
    rejoin(member);
  }

  Raft raft{*this, {0, 1, 2}, stored_by_majority};
  std::vector<std::uint64_t> applied;

 private:
  void tell_each_other(NodeId member, void (Raft::*news)(NodeId, NodeId)) {
    for (const NodeId peer : raft.members()) {
      if (peer == member) continue;
      (raft.*news)(member, peer);
      (raft.*news)(peer, member);
    }
  }

  void send(const RaftMessage& message) override { messages_.push_back(message); }
  void sync(NodeId member, std::uint64_t /*bytes*/) override { syncing_.insert(member); }
  void await_election(NodeId /*member*/) override {}
  void role_changed(NodeId /*member*/) override {}
  void apply(NodeId /*leader*/, LogEntry& entry) override {
    if (entry.subject != LogEntry::kNobody) applied.push_back(entry.value);
  }
  void retract(const LogEntry& /*first*/) override { FAIL("an applied entry was taken back"); }

  std::deque<RaftMessage> messages_;
  std::set<NodeId> syncing_;
};

using Values = std::vector<std::uint64_t>;

TEST_CASE("An entry is applied once a majority has synced it, with or without the leader") {
  HandDrivenGroup group;
  group.submit(0, 7);
  group.talk();
  group.sync_disk(1);
  group.talk();
  CHECK(group.applied.empty());
  group.sync_disk(GENERATE(0, 2));
  group.talk();
  CHECK(group.applied == Values{7});
}

TEST_CASE("A crash keeps what was written, and a power cut only what was synced") {
  const auto entries_after = [](NodeFailure failure) {
    HandDrivenGroup group;
    const std::uint64_t before = group.raft.log_of(0).index;
    group.submit(0, 1);
    group.sync_disk(0);
    group.submit(0, 2);  // written, and being synced
    group.submit(0, 3);  // waiting for that sync to end
    group.raft.halt(0, failure);
    return group.raft.log_of(0).index - before;
  };
  CHECK(entries_after(NodeFailure::stop) == 3);
  CHECK(entries_after(NodeFailure::crash) == 2);
  CHECK(entries_after(NodeFailure::power_off) == 1);
}

TEST_CASE("A member that is behind is not even polled into a new term") {
  HandDrivenGroup group;
  group.submit(0, 7);
  group.settle(2);
  group.part(0);
  group.raft.election_timeout(2);
  group.settle(0);
  CHECK(group.raft.term_of(1) == 1);
  group.raft.election_timeout(1);
  group.settle(0);
  CHECK(group.raft.leads(1));
  CHECK(group.raft.log_of(2) == group.raft.log_of(1));
}

TEST_CASE("A deposed leader's uncommitted entries are overwritten") {
  HandDrivenGroup group;
  group.submit(0, 1);
  group.submit(0, 2);
  group.submit(0, 3);
  group.settle(0);
  group.part(0);
  group.raft.election_timeout(1);
  group.settle(0);
  group.submit(1, 4);
  group.settle(0);
  group.rejoin(0);
  group.settle();
  CHECK_FALSE(group.raft.leads(0));
  CHECK(group.raft.log_of(0) == group.raft.log_of(1));
  CHECK(group.applied == Values{4});
}

TEST_CASE("An entry of an earlier term is committed only behind one of the leader's own") {
  HandDrivenGroup group;
  group.submit(0, 7);
  group.talk();
  group.sync_disk(1);
  group.sync_disk(2);
  group.talk(0);
  group.restart(0, NodeFailure::crash);
  group.raft.election_timeout(0);
  group.talk();
  REQUIRE(group.raft.leads(0));
  CHECK(group.applied.empty());  // although it has heard that all three have it
  group.settle();
  CHECK(group.applied == Values{7});
}

}  // namespace
}  // namespace brokersim::engine
