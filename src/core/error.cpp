#include "core/error.h"

namespace texel {

void detail::throwError(std::initializer_list<Piece> message) { throw Error(joinPieces(message)); }

}  // namespace texel
