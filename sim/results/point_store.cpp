#include "sim/results/point_store.hpp"

#include <fstream>
#include <sstream>
#include <utility>

#include "sim/results/replace_file.hpp"

// A packed entry is one line of JSON with its metrics as a list of pairs, because parsing an object
// that keeps its order takes time in the square of its size.

namespace brokersim {

void PointStore::put(std::size_t index, Json entry) {
  Json pairs = Json::array();
  for (auto& [name, metric] : entry.at("metrics").get_ref<Json::object_t&>()) {
    pairs.push_back(Json::array({name, std::move(metric)}));
  }
  entry["metrics"] = std::move(pairs);
  put_packed(index, on_one_line(entry));
}

void PointStore::put_packed(std::size_t index, std::string_view packed) {
  if (folder_.empty()) {
    in_memory_[index] = packed;
    return;
  }
  write_by_draft(file_of(index), folder_ / "draft", packed);
}

bool PointStore::has(std::size_t index) const { return Json::accept(packed(index)); }

Json PointStore::entry(std::size_t index) const {
  Json entry = Json::parse(packed(index));
  Json::object_t metrics;
  metrics.reserve(entry.at("metrics").size());
  for (Json& pair : entry.at("metrics")) metrics.emplace_back(pair.at(0), std::move(pair.at(1)));
  entry["metrics"] = std::move(metrics);
  return entry;
}

std::string PointStore::packed(std::size_t index) const {
  if (folder_.empty()) return in_memory_.contains(index) ? in_memory_.at(index) : "";
  std::ostringstream text;
  text << std::ifstream(file_of(index), std::ios::binary).rdbuf();
  return std::move(text).str();
}

std::filesystem::path PointStore::file_of(std::size_t index) const {
  return folder_ / (std::to_string(index) + ".json");
}

}  // namespace brokersim
