#include "passes/selection.h"

#include <algorithm>
#include <cmath>

namespace texel::plan {

int Selection::program(const std::string& structure, float linkShare) {
  const auto number = std::ranges::find(structures_, structure) - structures_.begin();
  if (number == std::ssize(structures_)) {
    structures_.push_back(structure);
    linkShares_.push_back(linkShare);
  }
  return static_cast<int>(number);
}

void Selection::ask(std::vector<Option> options, int fixed) {
  const auto quickest = std::ranges::min_element(options, {}, &Option::microseconds);
  answers_.push_back(fixed >= 0 ? fixed : static_cast<int>(quickest - options.begin()));
  questions_.push_back({std::move(options), fixed >= 0});
}

std::vector<int> Selection::usersOfPrograms(const std::vector<int>& answers) const {
  std::vector<int> users(structures_.size());
  for (std::size_t i = 0; i < answers.size(); ++i) {
    for (const int program : questions_[i].options[answers[i]].programs) ++users[program];
  }
  return users;
}

float Selection::costOf(const std::vector<int>& answers) const {
  float cost = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    cost += questions_[i].options[answers[i]].microseconds;
  }
  const std::vector<int> users = usersOfPrograms(answers);
  for (std::size_t i = 0; i < users.size(); ++i) cost += users[i] > 0 ? linkShares_[i] : 0;
  return cost;
}

std::vector<int> Selection::answersWithout(int program) const {
  const std::vector<int> users = usersOfPrograms(answers_);
  // Those that move are likely to share what they move to.
  const auto costAfterMove = [&](const Option& option) {
    float cost = option.microseconds;
    for (const int needed : option.programs) {
      if (needed == program) return INFINITY;
      if (users[needed] == 0) cost += linkShares_[needed] / static_cast<float>(users[program]);
    }
    return cost;
  };
  std::vector<int> answers = answers_;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto& [options, isFixed] = questions_[i];
    if (isFixed || std::ranges::count(options[answers[i]].programs, program) == 0) continue;
    answers[i] =
        static_cast<int>(std::ranges::min_element(options, {}, costAfterMove) - options.begin());
  }
  return answers;
}

bool Selection::sharePrograms() {
  for (bool hasChanged = false;; hasChanged = true) {
    const std::vector<int> users = usersOfPrograms(answers_);
    std::vector<int> best;
    float leastCost = costOf(answers_);
    for (int program = 0; program < std::ssize(users); ++program) {
      if (users[program] == 0) continue;
      std::vector<int> answers = answersWithout(program);
      const float cost = costOf(answers);
      if (!(cost < leastCost)) continue;
      leastCost = cost;
      best = std::move(answers);
    }
    if (best.empty()) return hasChanged;
    answers_ = std::move(best);
  }
}

}  // namespace texel::plan
