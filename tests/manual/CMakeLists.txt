# The manual's examples, compiled and run from the pages' own text.
