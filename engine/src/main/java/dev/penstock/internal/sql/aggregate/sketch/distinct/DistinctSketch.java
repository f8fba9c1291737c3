package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.sql.aggregate.sketch.DistinctValueHashes;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;

/** A sketch that estimates how many different keys it was given. */
public interface DistinctSketch extends Sketch {
    /** Adds a range of the keys that {@link DistinctValueHashes} made for this kind of sketch. It may overwrite that range. */
    void add(long[] keys, int from, int to);

    long estimate();
}
