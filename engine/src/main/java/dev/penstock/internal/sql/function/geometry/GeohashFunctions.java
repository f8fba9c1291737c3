package dev.penstock.internal.sql.function.geometry;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.TOO_LARGE_ARRAY_SIZE;

import dev.penstock.internal.base.column.ArrayColumn;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DoubleColumn;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.column.TupleColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.KernelInput;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import java.util.ArrayList;
import java.util.List;

/** Geohashes. Each bit halves a cell, by longitude and by latitude in turn, and each character holds five bits. */
public final class GeohashFunctions {
    private static final String ALPHABET = "0123456789bcdefghjkmnpqrstuvwxyz";
    private static final int CHARACTER_BITS = 5;
    private static final int LONGEST = 12;

    /** For all the rows that are computed together. */
    private static final int MOST_CELLS = 10_000_000;

    private static final Type PLACE = new TupleType(List.of(FLOAT64, FLOAT64), List.of("longitude", "latitude"));

    public static final List<FunctionDefinition> ROWS = List.of(
            scalar("geohashEncode")
                    .takes(NUMBER, NUMBER)
                    .optional(INTEGER)
                    .with(PROPAGATES_NULLS)
                    .by(arguments -> bind(STRING, GeohashFunctions::encode, arguments, 2)),
            scalar("geohashDecode").takes(TEXT).kernel(PLACE, GeohashFunctions::decode),
            scalar("geohashesInBox")
                    .takes(NUMBER, NUMBER, NUMBER, NUMBER, INTEGER)
                    .by(arguments -> bind(new ArrayType(STRING), GeohashFunctions::cover, arguments, 4)));

    private GeohashFunctions() {}

    /** The coordinates come first, and then the length of the hashes. */
    private static Term bind(Type result, ColumnKernel kernel, Arguments arguments, int coordinateCount) {
        List<Term> operands =
                new ArrayList<>(Casts.each(FLOAT64, arguments.all().subList(0, coordinateCount)));
        operands.add(arguments.count() > coordinateCount ? arguments.get(coordinateCount) : Constant.of(LONGEST));
        return KernelCall.of(result, kernel, operands);
    }

    private static int length(long given) {
        return given < 1 || given > LONGEST ? LONGEST : (int) given;
    }

    private static Column encode(KernelInput input) {
        DoubleColumn longitudes = input.doubles(0);
        DoubleColumn latitudes = input.doubles(1);
        LongColumn lengths = input.longs(2);
        return BytesColumn.of(
                input.rowCount(),
                (row, hash) ->
                        write(longitudes.getDouble(row), latitudes.getDouble(row), length(lengths.getLong(row)), hash));
    }

    private static void write(double longitude, double latitude, int length, BytesColumn hash) {
        double middleLongitude = 0;
        double middleLatitude = 0;
        double step = 90;
        int digit = 0;
        for (int bit = 0; bit < length * CHARACTER_BITS; bit++) {
            boolean isUpper = bit % 2 == 0 ? longitude >= middleLongitude : latitude >= middleLatitude;
            if (bit % 2 == 0) {
                middleLongitude += isUpper ? step : -step;
                step /= 2;
            } else {
                middleLatitude += isUpper ? step : -step;
            }
            digit = digit << 1 | (isUpper ? 1 : 0);
            if ((bit + 1) % CHARACTER_BITS == 0) {
                hash.write((byte) ALPHABET.charAt(digit));
                digit = 0;
            }
        }
    }

    /** Gives the middle of each cell. As in ClickHouse, a character that is not in the alphabet has all its bits set. */
    private static Column decode(KernelInput input) {
        BytesColumn hashes = input.strings(0);
        DoubleColumn longitudes = new DoubleColumn();
        DoubleColumn latitudes = new DoubleColumn();
        for (int row = 0; row < input.rowCount(); row++) {
            double longitude = 0;
            double latitude = 0;
            double step = 90;
            for (int bit = 0; bit < Math.min(LONGEST, hashes.length(row)) * CHARACTER_BITS; bit++) {
                int digit = ALPHABET.indexOf(hashes.data()[hashes.start(row) + bit / CHARACTER_BITS]);
                boolean isUpper = (digit >> (CHARACTER_BITS - 1 - bit % CHARACTER_BITS) & 1) == 1;
                if (bit % 2 == 0) {
                    longitude += isUpper ? step : -step;
                    step /= 2;
                } else {
                    latitude += isUpper ? step : -step;
                }
            }
            longitudes.add(longitude);
            latitudes.add(latitude);
        }
        return new TupleColumn(List.of(longitudes, latitudes));
    }

    private static Column cover(KernelInput input) {
        BytesColumn hashes = new BytesColumn();
        ArrayColumn result = new ArrayColumn(hashes);
        for (int row = 0; row < input.rowCount(); row++) {
            double west = input.doubles(0).getDouble(row);
            double south = input.doubles(1).getDouble(row);
            double east = input.doubles(2).getDouble(row);
            double north = input.doubles(3).getDouble(row);
            if (west <= east && south <= north) {
                cover(
                        clamped(west, 180),
                        clamped(south, 90),
                        clamped(east, 180),
                        clamped(north, 90),
                        length(input.longs(4).getLong(row)),
                        hashes);
            }
            result.endValue();
        }
        return result;
    }

    private static void cover(double west, double south, double east, double north, int length, BytesColumn hashes) {
        double width = Math.scalb(360.0, -((length * CHARACTER_BITS + 1) / 2));
        double height = Math.scalb(180.0, -(length * CHARACTER_BITS / 2));
        double firstColumn = Math.floor(west / width);
        double firstRow = Math.floor(south / height);
        long columns = (long) (Math.ceil(east / width) - firstColumn);
        long rows = (long) (Math.ceil(north / height) - firstRow);
        if (hashes.size() + columns * rows > MOST_CELLS) {
            throw new DataException(
                    TOO_LARGE_ARRAY_SIZE,
                    "Function geohashesInBox makes at most " + MOST_CELLS
                            + " hashes for a block of rows. Take a lower precision");
        }
        // A box without area still lies in one cell.
        for (long cell = 0; cell < Math.max(1, columns * rows); cell++) {
            write(
                    (firstColumn + Math.floorDiv(cell, Math.max(1, rows))) * width,
                    (firstRow + cell % Math.max(1, rows)) * height,
                    length,
                    hashes);
            hashes.endValue();
        }
    }

    private static double clamped(double degrees, double limit) {
        return Math.max(-limit, Math.min(limit, degrees));
    }
}
