package dev.penstock.internal.sql.aggregate.sketch;

/** A summary of many values whose size is bounded. One thread at a time may change it. */
public interface Sketch {
    /** Adds a state that a sketch with the same parameters has written. */
    void merge(SketchStateReader state);

    /** Makes an empty sketch equal to the one that wrote the state. */
    default void load(SketchStateReader state) {
        merge(state);
    }

    void write(SketchStateWriter state);

    boolean isEmpty();

    /** About how much of the heap it takes. */
    long sizeBytes();
}
