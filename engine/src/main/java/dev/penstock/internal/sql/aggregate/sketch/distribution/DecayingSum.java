package dev.penstock.internal.sql.aggregate.sketch.distribution;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.sql.aggregate.sketch.Sketch;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateReader;
import dev.penstock.internal.sql.aggregate.sketch.SketchStateWriter;

/** The state of {@code exponentialMovingAverage}: a sum in which each value has halved with each half-life since its time. */
public final class DecayingSum implements Sketch {
    private final double halfLife;
    private double sum;
    private double time;

    public DecayingSum(double halfLife) {
        this.halfLife = halfLife;
    }

    public void add(double value, double valueTime) {
        if (valueTime > time) {
            sum = value + sum * remainingAfter(valueTime - time);
            time = valueTime;
        } else {
            sum += value * remainingAfter(time - valueTime);
        }
    }

    private double remainingAfter(double elapsed) {
        return Math.pow(2, -elapsed / halfLife);
    }

    /** Divides by the weight of a value at each unit of time, for ever. */
    public double average() {
        return sum / (1 / (1 - remainingAfter(1)));
    }

    @Override
    public void merge(SketchStateReader state) {
        add(state.readDouble(), state.readDouble());
    }

    @Override
    public void write(SketchStateWriter state) {
        state.writeDouble(sum);
        state.writeDouble(time);
    }

    @Override
    public boolean isEmpty() {
        return sum == 0 && time == 0;
    }

    @Override
    public long sizeBytes() {
        return 3L * Double.BYTES;
    }

    public void readBinary(BinaryInput input) {
        add(input.littleEndianDouble(), input.littleEndianDouble());
    }

    public void writeBinary(BinaryOutput output) {
        output.littleEndianDouble(sum);
        output.littleEndianDouble(time);
    }
}
