#include "gl/upload.h"

#include <algorithm>

namespace texel::gl {

void upload(const plan::Loan& storage, const Source& elements, Bindings& bindings) {
  const Layout& layout = storage.layout;
  const int width = storage.width;
  bindings.activeTexture(textureOf(storage).name());
  forEachBand(layout, width, [&](Band band) {
    const ElementRange range = elementsOf(layout, band);
    const int height = ceilDivide(band.count, width);
    const Buffer texels(width * height * 4);
    const Buffer piece(layout.isDense() ? 0 : range.count);
    elements.read(range.first, (layout.isDense() ? texels : piece).as().first(range.count));
    // What the heap held before could be denormals, which slow some devices down.
    std::ranges::fill(texels.as().subspan(layout.isDense() ? range.count : 0), 0);
    for (int layer = 0; layer < layout.layers; ++layer) {
      if (!layout.isDense()) packBand(layout, band, layer, piece.as(), texels.as());
      packLanes(texels.as(), layout.format, storage.grid);
      glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, band.first / width, layer, width, height, 1,
                      pixelFormatOf(layout), encodingOf(layout.format).uploadType,
                      texels.as().data());
    }
  });
}

}  // namespace texel::gl
