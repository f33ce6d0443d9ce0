#include "core/error.h"

namespace texel {

void throwError(std::initializer_list<Piece> message) {
  std::string whole;
  appendPieces(whole, message);
  throw Error(whole);
}

}  // namespace texel
