"""Draw reasoning as SVG: `figures` says what, `layout` where, and `svg` how. `printing` fits a
drawing to paper."""
