#include "sim/wire/output.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::wire {
namespace {

constexpr std::size_t kLargestCopy = 4096;
constexpr std::size_t kIdleCapacity = 4096;

}  // namespace

void Output::content(std::uint16_t channel, std::string_view properties, std::string_view body,
                     std::uint32_t frame_max, const std::shared_ptr<const void>& owner) {
  put_content_header(filling_.bytes, channel, body.size(), properties);
  Writer out(filling_.bytes);
  while (!body.empty()) {
    const std::string_view part = body.substr(0, frame_max - kFrameOverhead);
    body.remove_prefix(part.size());
    out.octet(static_cast<std::uint8_t>(FrameType::body));
    out.short_number(channel);
    out.long_number(static_cast<std::uint32_t>(part.size()));
    if (part.size() <= kLargestCopy) {
      filling_.bytes.append(part);
    } else {
      filling_.references.push_back({filling_.bytes.size(), part, owner});
      filling_.referred_bytes += part.size();
    }
    out.octet(kFrameEnd);
  }
}

void Output::move_back(std::size_t from, std::size_t to) {
  std::string& bytes = filling_.bytes;
  for (Reference& reference : filling_.references) {
    if (reference.place > to) reference.place += bytes.size() - from;
  }
  std::rotate(&bytes[to], &bytes[from], bytes.data() + bytes.size());
}

std::string_view Output::Batch::piece(std::size_t index) const {
  const std::size_t next = index / 2;
  if (index % 2 == 1) return references[next].part;
  const std::size_t begin = next > 0 ? references[next - 1].place : 0;
  const std::size_t end = next < references.size() ? references[next].place : bytes.size();
  return std::string_view(bytes).substr(begin, end - begin);
}

std::size_t Output::gather(std::span<std::string_view> pieces) {
  if (unsent_ == 0) {
    std::swap(filling_, sending_);
    unsent_ = sending_.size();
    piece_ = offset_ = 0;
  }
  const std::size_t count = std::min(pieces.size(), (2 * sending_.references.size()) + 1 - piece_);
  for (std::size_t index = 0; index < count; ++index) {
    pieces[index] = sending_.piece(piece_ + index).substr(index == 0 ? offset_ : 0);
  }
  return count;
}

void Output::sent(std::size_t count) {
  unsent_ -= count;
  if (unsent_ > 0) {
    for (offset_ += count; offset_ >= sending_.piece(piece_).size(); ++piece_) {
      offset_ -= sending_.piece(piece_).size();
    }
    return;
  }
  sending_.bytes.clear();
  if (sending_.bytes.capacity() > kIdleCapacity) sending_.bytes.shrink_to_fit();
  sending_.references = std::vector<Reference>();
  sending_.referred_bytes = 0;
}

}  // namespace brokersim::wire
