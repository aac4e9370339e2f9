#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/amqp/ids.hpp"
#include "engine/amqp/name_ids.hpp"

namespace brokersim::engine {

/// Interned strings. The view of one lasts until it is forgotten.
class Symbols {
 public:
  Symbols() { intern("", Keep::always); }

  Symbol intern(std::string_view text, Keep keep = Keep::while_used) {
    const auto known = by_text_.find(text);
    if (known != by_text_.end()) return ids_.keep(known->second, keep);
    const Symbol symbol = ids_.acquire();
    if (index_of(symbol) == texts_.size()) texts_.emplace_back();
    by_text_.emplace(texts_[index_of(symbol)] = text, symbol);
    return ids_.keep(symbol, keep);
  }

  std::string_view operator[](Symbol symbol) const { return texts_[index_of(symbol)]; }
  [[nodiscard]] std::size_t size() const { return ids_.live(); }

  std::vector<Symbol> forget_all_but(const std::vector<Symbol>& used) {
    std::vector<Symbol> forgotten = ids_.release_all_but(used);
    for (const Symbol symbol : forgotten) by_text_.erase((*this)[symbol]);
    return forgotten;
  }

 private:
  NameIds<Symbol> ids_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Symbol> by_text_;
};

}  // namespace brokersim::engine
