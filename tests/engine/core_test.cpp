#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "engine/core/flat_map.hpp"
#include "engine/core/indexed_heap.hpp"
#include "engine/core/intrusive_list.hpp"
#include "engine/core/pool.hpp"
#include "engine/core/ring.hpp"
#include "engine/core/stable_pool.hpp"
#include "engine/deadlines.hpp"
#include "tests/support/catch.hpp"

namespace brokersim::engine {
namespace {

enum class SlotId : std::uint32_t {};

struct Item {
  std::size_t position = 0;
  Link<Item> link;
};

TEST_CASE("a ring behaves as a deque while it wraps and grows") {
  std::mt19937 bits(1);
  Ring<int> ring;
  std::deque<int> model;
  for (int step = 0; step < 1000; ++step) {
    const auto roll = bits() % 10;
    if (model.empty() || roll < 6) {
      ring.push_back(step);
      model.push_back(step);
    } else if (roll < 9) {
      REQUIRE(ring.take_front() == model.front());
      model.pop_front();
    } else {
      REQUIRE(ring.back() == model.back());
      ring.pop_back();
      model.pop_back();
    }
  }
  REQUIRE(ring.size() == model.size());
  for (std::size_t index = 0; index < model.size(); ++index) REQUIRE(ring[index] == model[index]);
}

TEST_CASE("an indexed heap gives the lowest rank, oldest first, whatever is erased") {
  std::mt19937 bits(2);
  std::array<Item, 50> items;
  IndexedHeap<Item, &Item::position> heap;
  std::multimap<std::int64_t, Item*> model;
  for (int step = 0; step < 2000; ++step) {
    Item& item = items[bits() % items.size()];
    if (std::erase_if(model, [&](const auto& entry) { return entry.second == &item; }) > 0) {
      heap.erase(item);
    } else {
      heap.push(item, model.emplace(bits() % 8, &item)->first);
    }
    REQUIRE(heap.empty() == model.empty());
    if (!model.empty()) REQUIRE(&heap.top() == model.begin()->second);
  }
}

TEST_CASE("an intrusive list keeps its order through rotation and erasure") {
  Item a;
  Item b;
  Item c;
  IntrusiveList<Item, &Item::link> list;
  for (Item* item : {&a, &b, &c}) list.push_back(*item);
  list.rotate();
  CHECK(list.items() == std::vector{&b, &c, &a});
  list.erase(b);
  CHECK_FALSE(b.link.linked());
  CHECK(list.items() == std::vector{&c, &a});
  list.erase(a);
  list.erase(c);
  CHECK(list.empty());
}

TEST_CASE("a pool reuses what is released") {
  Pool<SlotId, int> pool;
  const SlotId kept = pool.acquire();
  pool[kept] = 7;
  for (int round = 0; round < 100; ++round) pool.release(pool.acquire());
  CHECK(pool.slot_count() == 2);
  CHECK(pool.live() == 1);
  CHECK(pool[kept] == 7);
}

TEST_CASE("a pool of plain data keeps its contents as it grows") {
  Pool<SlotId, std::uint32_t> pool;
  for (std::uint32_t number = 0; number < 100'000; ++number) {
    const SlotId slot = pool.acquire();
    pool[slot] = 3 * number;
  }
  CHECK(pool[SlotId{17}] == 51);
  CHECK(pool[SlotId{99'999}] == 299'997);
}

TEST_CASE("a flat map holds what an ordered one does") {
  std::mt19937_64 random(1);
  FlatMap<int> flat;
  std::map<std::uint64_t, int> ordered;
  for (int round = 0; round < 5000; ++round) {
    const std::uint64_t key = (random() % 50) << 32U | random() % 50;
    REQUIRE((flat.find(key) != nullptr) == ordered.contains(key));
    REQUIRE(++flat[key] == ++ordered[key]);
  }
  CHECK(flat.size() == ordered.size());
}

TEST_CASE("a stable pool grows without moving its contents") {
  StablePool<SlotId, int, 4> pool;
  const SlotId first = pool.acquire();
  const int* address = &pool[first];
  for (int round = 0; round < 100; ++round) pool.acquire();
  CHECK(&pool[first] == address);
  pool.release(first);
  CHECK(pool.live() == 100);
  CHECK(pool.acquire() == first);
}

TEST_CASE("timers fire by deadline, then in the order they were set") {
  Deadlines deadlines;
  std::string fired;
  Timer a(deadlines, [&] { fired += 'a'; });
  Timer b(deadlines, [&] { fired += 'b'; });
  Timer cancelled(deadlines, [&] { fired += 'x'; });
  std::unique_ptr<Timer> owner;
  owner = std::make_unique<Timer>(deadlines, [&] {
    fired += 'c';
    owner.reset();
  });

  b.set(20);
  a.set(20);
  a.set_by(30);
  owner->set(40);
  owner->set_by(10);
  cancelled.set(5);
  cancelled.cancel();
  while (deadlines.earliest() < kNever) deadlines.fire_earliest();
  CHECK(fired == "cba");
}

TEST_CASE("a wake-up is asked for once") {
  Deadlines deadlines;
  Timer distant(deadlines, [] {});
  Timer near(deadlines, [] {});
  distant.set(100);
  CHECK(deadlines.request_wake_up() == 100);
  near.set(10);
  CHECK(deadlines.request_wake_up() == 10);
  deadlines.fire_earliest();
  deadlines.forget_wake_ups_until(10);
  CHECK_FALSE(deadlines.request_wake_up());
  CHECK(deadlines.next_wake_up() == 100);
}

}  // namespace
}  // namespace brokersim::engine
