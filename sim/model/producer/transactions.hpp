#pragma once

#include <vector>

#include "sim/model/producer/receipts.hpp"

namespace brokersim {

/// Commits after every so many messages, and sends nothing until the broker has answered.
class Transactions final : public Receipts {
 public:
  Transactions(const ProducerContext& context, std::uint32_t batch)
      : context_(context), batch_(batch) {}

  [[nodiscard]] engine::Method selection() const override { return engine::SelectTransactions{}; }

  [[nodiscard]] bool has_room() const override { return !is_committing_; }
  [[nodiscard]] bool is_idle() const override { return uncommitted_.empty(); }

  void track(Body body) override {
    uncommitted_.push_back({body, context_.now()});
    if (uncommitted_.size() == batch_) flush();
  }

  void flush() override {
    if (is_committing_ || uncommitted_.empty()) return;
    is_committing_ = true;
    context_.channel.send(engine::Commit{});
  }

  void committed() override {
    for (const auto& [body, sent] : uncommitted_) {
      ++context_.meters.confirmed;
      context_.meters.confirm.record(context_.now() - sent);
      context_.recorder.ledger()[body].confirmed = true;
    }
    end_transaction("committed");
  }

  void channel_lost() override {
    context_.meters.abandoned += uncommitted_.size();
    end_transaction("abandoned");
  }

  void halt() override { channel_lost(); }

 private:
  struct Published {
    Body body;
    Time sent;
  };

  void end_transaction(const char* step) {
    for (const Published& message : uncommitted_) {
      context_.recorder.trace(step, message.body);
      context_.recorder.ledger().release(message.body);
    }
    uncommitted_.clear();
    is_committing_ = false;
  }

  ProducerContext context_;
  std::uint32_t batch_;
  std::vector<Published> uncommitted_;
  bool is_committing_ = false;
};

}  // namespace brokersim
