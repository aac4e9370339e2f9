#include "sim/scenario/files/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/input/scalars.hpp"

namespace brokersim {
namespace {

template <typename Contents, typename Read>
std::shared_ptr<const Contents> cached(
    std::mutex& mutex, std::map<std::string, std::shared_ptr<const Contents>>& cache,
    const std::string& key, const Read& read) {
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Contents>& contents = cache[key];
  if (!contents) contents = std::make_shared<const Contents>(read());
  return contents;
}

}  // namespace

Warning warning_of(const Doubt& doubt, const YamlNode& file_name, std::string subject) {
  return {doubt.code, std::move(subject),
          fmt::format("{}:{}: {}", file_name.text, doubt.line, doubt.text)};
}

InputFiles::InputFiles(std::filesystem::path folder, const YamlNode* stand_ins, FileCache& cache)
    : folder_(std::move(folder)), stand_ins_(stand_ins), cache_(cache) {}

const YamlNode& InputFiles::stand_in_for(const YamlNode& name) const {
  const std::string text = as_text(name);
  const YamlNode* stand_in = stand_ins_ != nullptr ? stand_ins_->find(text) : nullptr;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): names live as long as their file.
  return stand_in != nullptr ? *stand_in : name;
}

std::filesystem::path InputFiles::locate(const YamlNode& name) {
  const std::filesystem::path file = folder_ / as_text(stand_in_for(name));
  return used_.files[name.text] = file;
}

std::shared_ptr<const TraceFile> InputFiles::trace(const YamlNode& name) {
  const std::filesystem::path file = locate(name);
  return cached(cache_.mutex, cache_.traces, file.string(),
                [&] { return read_trace(file, name.origin); });
}

std::shared_ptr<const std::vector<double>> InputFiles::samples(const YamlNode& name,
                                                               const SamplesRequest& request) {
  const std::filesystem::path file = locate(name);
  const std::string key = fmt::format("{}\n{}\n{}", file.string(), request.setting, request.column);
  const auto read = cached(cache_.mutex, cache_.samples, key,
                           [&] { return read_samples(file, request, name.origin); });
  warn_once(read->doubts, name);
  return {read, &read->values};
}

std::shared_ptr<const RateFile> InputFiles::rates(const YamlNode& name,
                                                  const RateRequest& request) {
  const std::filesystem::path file = locate(name);
  const std::string key = fmt::format("{}\n{}\n{}", file.string(), request.column, request.per);
  auto read = cached(cache_.mutex, cache_.rates, key,
                     [&] { return read_rate_file(file, request, name.origin); });
  warn_once(read->doubts, name);
  return read;
}

void InputFiles::warn_once(const std::vector<Doubt>& doubts, const YamlNode& name) {
  for (const Doubt& doubt : doubts) {
    Warning warning = warning_of(doubt, name, name.text);
    if (std::ranges::count(warnings_, warning.message, &Warning::message) == 0) {
      warnings_.push_back(std::move(warning));
    }
  }
}

std::shared_ptr<const Definitions> InputFiles::definitions(const YamlNode& name,
                                                           const std::string& default_vhost,
                                                           std::optional<engine::Version> version) {
  const YamlNode& source = stand_in_for(name);
  const std::string key = fmt::format("{}\n{}\n{}", name.text, default_vhost,
                                      version ? static_cast<int>(*version) : -1);
  auto definitions = cached(cache_.mutex, cache_.definitions, key, [&] {
    return import_definitions(
        source.is_map() ? source : read_definitions(folder_ / as_text(source), name.origin),
        default_vhost, version);
  });
  return used_.definitions[name.text] = std::move(definitions);
}

}  // namespace brokersim
