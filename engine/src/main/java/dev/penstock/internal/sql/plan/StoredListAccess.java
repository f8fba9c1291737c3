package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import java.util.Optional;

/** Lets Java read the arrays and the maps of a scan's files, for only some rows and without going through DuckDB. */
public interface StoredListAccess {
    /** Empty unless all the files hold the field as an array or a map of values that are neither NULL nor containers. */
    Optional<Reader> open(PartScan scan, int field);

    /**
     * Gives a value for each of some rows, which are named by their {@link PartScan#sequence}. It is fastest if they are
     * neighbours. An array has one leaf. A map has two, its keys and its values. Several threads may use a reader at once.
     */
    interface Reader {
        /** Arrays of the values of one leaf. */
        Column leaf(LongColumn rows, int leaf);

        Column lengths(LongColumn rows);

        /** 1 where a leaf of strings has the value, and otherwise 0. */
        Column contains(LongColumn rows, int leaf, Bytes value);

        /** The value of the first entry of a map that has the key, or else the default of the values' type. */
        Column valuesOf(LongColumn rows, Bytes key);
    }
}
