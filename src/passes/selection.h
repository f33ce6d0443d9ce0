#pragma once

#include <string>
#include <vector>

namespace texel::plan {

/// Picks one option for each question. An option takes time and needs programs, each of which costs
/// a link, however many options share it.
class Selection {
 public:
  struct Option {
    float microseconds = 0;
    std::vector<int> programs;
  };

  /// Gives the number of the program with that structure.
  int program(const std::string& structure, float linkShare);
  /// The answer is `fixed`, unless that is negative, and then at first the quickest option.
  void ask(std::vector<Option> options, int fixed);
  /// Does without each program that costs more than it saves. False if there is none.
  bool sharePrograms();
  [[nodiscard]] int chosen(std::size_t question) const { return answers_[question]; }

 private:
  struct Question {
    std::vector<Option> options;
    bool isFixed;
  };

  [[nodiscard]] std::vector<int> usersOfPrograms(const std::vector<int>& answers) const;
  [[nodiscard]] float costOf(const std::vector<int>& answers) const;
  [[nodiscard]] std::vector<int> answersWithout(int program) const;

  std::vector<std::string> structures_;
  std::vector<float> linkShares_;
  std::vector<Question> questions_;
  std::vector<int> answers_;
};

}  // namespace texel::plan
