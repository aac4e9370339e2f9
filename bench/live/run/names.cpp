#include "bench/live/run/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace brokersim::live {

Names::Names(const std::vector<VhostSpec>& vhosts, bool has_bare_keys)
    : vhosts_(vhosts), has_bare_keys_(has_bare_keys) {
  std::random_device entropy;
  prefix_ = fmt::format("brokersim-{:08x}{:08x}", entropy(), entropy());
}

std::string Names::real(const std::string& vhost, std::string_view name) const {
  const auto place = std::ranges::find(vhosts_, vhost, &VhostSpec::name) - vhosts_.begin();
  const std::string word = place == 0 ? prefix_ : fmt::format("{}-{}", prefix_, place);
  // To a topic exchange an empty key is no word at all, and not one empty word.
  return name.empty() ? word : fmt::format("{}.{}", word, name);
}

engine::Table Names::real_headers(const std::string& vhost, engine::Table headers) const {
  for (auto& [name, field] : headers) {
    auto* keys = std::get_if<engine::Array>(&field.value);
    if (keys == nullptr || (name != "CC" && name != "BCC")) continue;
    for (engine::Field& key : *keys) {
      if (const auto* text = key.as<std::string>()) key.value = real_key(vhost, *text);
    }
  }
  return headers;
}

}  // namespace brokersim::live
