#include "engine/routing/types/topic.hpp"

#include <algorithm>

namespace brokersim::engine {
namespace {

/// The empty key has no words; any other has one more than it has dots.
std::vector<std::string_view> topic_words(std::string_view key) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; !key.empty() && start <= key.size();) {
    const std::size_t end = std::min(key.find('.', start), key.size());
    words.push_back(key.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

}  // namespace

void TopicExchange::add(const Binding& binding) {
  Node* node = &root_;
  for (const std::string_view word : topic_words(binding.routing_key)) {
    std::unique_ptr<Node>& child = node->children[std::string(word)];
    if (!child) child = std::make_unique<Node>();
    node = child.get();
    node->is_hash = word == "#";
  }
  node->bindings.insert(&binding);
}

void TopicExchange::remove(const Binding& binding) {
  const std::vector<std::string_view> words = topic_words(binding.routing_key);
  std::vector<Node*> path{&root_};
  for (const std::string_view word : words) {
    path.push_back(path.back()->children.find(word)->second.get());
  }
  path.back()->bindings.erase(&binding);
  while (path.size() > 1 && path.back()->bindings.empty() && path.back()->children.empty()) {
    path.pop_back();
    path.back()->children.erase(std::string(words[path.size() - 1]));
  }
}

void TopicExchange::match(const Routable& message, std::vector<const Binding*>& matched) const {
  for (const std::string_view key : message.keys) {
    Frontier frontier;
    enter(root_, frontier);
    for (const std::string_view word : topic_words(key)) frontier = step(frontier, word);
    for (const Node* node : frontier) {
      matched.insert(matched.end(), node->bindings.begin(), node->bindings.end());
    }
  }
}

/// `#` can match zero words, so a key that reaches a node also reaches the `#` nodes below it.
void TopicExchange::enter(const Node& node, Frontier& frontier) {
  frontier.push_back(&node);
  const auto hash = node.children.find("#");
  if (hash != node.children.end()) enter(*hash->second, frontier);
}

TopicExchange::Frontier TopicExchange::step(const Frontier& frontier, std::string_view word) {
  Frontier next;
  for (const Node* node : frontier) {
    if (node->is_hash) enter(*node, next);
    for (const std::string_view label : {word, std::string_view("*")}) {
      const auto child = node->children.find(label);
      if (child != node->children.end()) enter(*child->second, next);
    }
  }
  std::ranges::sort(next);
  next.erase(std::ranges::unique(next).begin(), next.end());
  return next;
}

}  // namespace brokersim::engine
