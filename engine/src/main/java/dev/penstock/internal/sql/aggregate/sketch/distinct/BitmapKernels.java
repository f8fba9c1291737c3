package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.sketch.SketchKernel;

/** The aggregates whose state is a {@link Bitmap}. Each gives the size of its set. */
public final class BitmapKernels {
    private BitmapKernels() {}

    public static SketchKernel<Bitmap> ofIntegers(IntegerType type) {
        long mask = Bitmap.mask(type);
        return new SketchKernel<>(
                Bitmap::new,
                numbers -> (bitmap, from, to) -> {
                    for (int row = from; row < to; row++) {
                        bitmap.add(((LongColumn) numbers).getLong(row) & mask);
                    }
                },
                BitmapKernels::count,
                false);
    }

    /** Takes the states of {@link #ofIntegers}, of which one without rows is an empty set. */
    public static SketchKernel<Bitmap> ofBitmaps(Bitmap.Operation operation) {
        return new SketchKernel<>(
                () -> new Bitmap(operation),
                states -> (bitmap, from, to) -> {
                    for (int row = from; row < to; row++) {
                        bitmap.merge(Bitmap.of(((BytesColumn) states).get(row)));
                    }
                },
                BitmapKernels::count,
                false);
    }

    private static void count(Bitmap bitmap, Column results) {
        ((LongColumn) results).add(bitmap.cardinality());
    }
}
