#include "tasks/ngram.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/checks.hpp"
#include "base/parallel.hpp"

namespace millpond {

Vector ngram_accuracies(std::span<const double> symbols, Index split) {
  constexpr Index longest_context = 7;
  const Index count = std::ssize(symbols);
  const auto key = [](Index context, double symbol) {
    return context << 32 | static_cast<Index>(symbol);
  };
  // A number for the context before each step; those of length k are made from those of k − 1.
  std::vector<Index> contexts(count, 0);
  Vector guesses(count, not_a_number);
  Vector accuracies;
  for (Index length = 0; length <= longest_context; ++length) {
    struct Favourite {
      double symbol = not_a_number;
      Index count = 0;
    };
    std::unordered_map<Index, Index> names;
    std::unordered_map<Index, Index> counts;
    std::vector<Favourite> favourites(count + 1);
    double right = 0;
    for (Index t = length; t < count; ++t) {
      if (t % 4096 == 0) checkpoint();
      if (length > 0)
        contexts[t] =
            names.try_emplace(key(contexts[t], symbols[t - length]), names.size()).first->second;
      Favourite& favourite = favourites[contexts[t]];
      if (t < split) {
        const Index seen = ++counts[key(contexts[t], symbols[t])];
        if (seen > favourite.count) favourite = {symbols[t], seen};
      } else {
        if (favourite.count > 0) guesses[t] = favourite.symbol;
        right += guesses[t] == symbols[t] ? 1 : 0;
      }
    }
    accuracies.push_back(right / real(count - split));
  }
  return accuracies;
}

}  // namespace millpond
