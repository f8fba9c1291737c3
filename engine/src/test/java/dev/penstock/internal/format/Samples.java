package dev.penstock.internal.format;

import static dev.penstock.internal.base.type.SimpleType.DATE;
import static dev.penstock.internal.base.type.SimpleType.DATE32;
import static dev.penstock.internal.base.type.SimpleType.IPV4;
import static dev.penstock.internal.base.type.SimpleType.IPV6;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.ParameterType.ARRAY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.MAP;
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.UnscaledValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DateTime64Type;
import dev.penstock.internal.base.type.DateTimeType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.IntervalType;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.registry.Formats;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.sql.parse.Parser;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns of every kind, random values for them, and short ways to a decoder and an encoder. */
final class Samples {
    static final Settings DEFAULTS = new Settings(FormatSettings.TABLE);

    static final SchemaSources SCHEMAS = new SchemaSources(Path.of("src/test/resources/format_schemas"));

    static final List<Type> TYPES = Stream.<Type>concat(
                    Stream.concat(Arrays.stream(IntegerType.values()), Arrays.stream(FloatType.values())),
                    Stream.of(
                            SimpleType.BOOL,
                            SimpleType.STRING,
                            SimpleType.UUID,
                            SimpleType.IPV4,
                            SimpleType.IPV6,
                            SimpleType.DATE,
                            SimpleType.DATE32,
                            IntervalType.DAY,
                            WideIntegerType.INT128,
                            WideIntegerType.UINT256,
                            new DecimalType(9, 2),
                            new DecimalType(38, 0),
                            new DecimalType(38, 38),
                            new DecimalType(76, 20),
                            new FixedStringType(3),
                            new EnumType(
                                    IntegerType.INT8,
                                    List.of(new EnumType.Element("it's\t\"", -1), new EnumType.Element("-1", 5))),
                            DateTimeType.DATE_TIME,
                            new DateTimeType(ZoneId.of("Asia/Kolkata")),
                            new DateTime64Type(3, null),
                            new DateTime64Type(9, null),
                            new NullableType(IntegerType.INT32),
                            new LowCardinalityType(new NullableType(SimpleType.STRING)),
                            new ArrayType(new ArrayType(new NullableType(SimpleType.STRING))),
                            new MapType(SimpleType.DATE, new TupleType(List.of(SimpleType.BOOL, SimpleType.IPV6))),
                            new TupleType(
                                    List.of(SimpleType.STRING, new ArrayType(FloatType.FLOAT64)), List.of("a", "b\""))))
            .toList();

    static final List<Field> FIELDS = IntStream.range(0, TYPES.size())
            .mapToObj(i -> new Field("c" + i + (i % 5 == 0 ? " with a \"long\"=name" : ""), TYPES.get(i)))
            .toList();

    private static final byte[] AWKWARD_BYTES = "\\\\\"'\t\n\r,;= N\0/u".getBytes(US_ASCII);

    private Samples() {}

    static Block randomRows(List<Field> fields, int count, Random random) {
        return Block.ofRows(
                fields,
                Stream.generate(() -> fields.stream()
                                .map(field -> value(field.type(), random))
                                .toList())
                        .limit(count)
                        .toList());
    }

    static Object value(Type type, Random random) {
        long bits = random.nextInt(8) == 0
                ? Long.MIN_VALUE - random.nextInt(2)
                : random.nextLong() >> random.nextInt(Long.SIZE);
        return switch (type.kind()) {
            case NOTHING, BOOL -> bits & 1;
            case INTEGER -> ((IntegerType) type).wrap(bits);
            case WIDE_INTEGER ->
                Bytes.of(
                        ((WideIntegerType) type).encode(BigInteger.valueOf(bits).shiftLeft(random.nextInt(200))));
            case INTERVAL -> bits;
            case FLOAT -> {
                double value =
                        type == FloatType.FLOAT32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
                yield Double.isFinite(value) ? value : (double) (short) bits;
            }
            case DECIMAL, WIDE_DECIMAL ->
                UnscaledValues.box(
                        type,
                        new BigInteger(type.isWideNumber() ? 1 + random.nextInt(256) : 128, random)
                                .mod(BigInteger.TEN.pow(((DecimalType) type).precision()))
                                .multiply(BigInteger.valueOf(bits % 2)));
            case STRING -> text(random.nextInt(30), random);
            case FIXED_STRING -> text(((FixedStringType) type).length(), random);
            case UUID, IPV6 -> BigInteger.valueOf(bits).shiftLeft(random.nextInt(Long.SIZE + 1));
            case IPV4, DATE_TIME -> bits & 0xFFFFFFFFL;
            case ENUM ->
                (long) ((EnumType) type).elements().get(random.nextInt(2)).value();
            case DATE -> bits & 0xFFFF;
            case DATE32 -> random.nextLong(-25_567, 120_530);
            case DATE_TIME64 -> bits % (9_000_000_000L * ((ZonedType) type).ticksPerSecond());
            case AGGREGATE_FUNCTION, SIMPLE_AGGREGATE -> value(type.storageType(), random);
            case NULLABLE, LOW_CARDINALITY -> random.nextInt(3) == 0 ? null : value(type.bare(), random);
            case ARRAY ->
                Stream.generate(() -> value(((ArrayType) type).element(), random))
                        .limit(random.nextInt(3))
                        .toList();
            case JSON, DYNAMIC, VARIANT -> DefaultValues.of(type);
            case MAP -> value(((MapType) type).entries(), random);
            case TUPLE ->
                ((TupleType) type)
                        .elements().stream()
                                .map(element -> value(element, random))
                                .toList();
        };
    }

    private static Bytes text(int length, Random random) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = anyByte(random);
        }
        return new Bytes(bytes);
    }

    static byte anyByte(Random random) {
        return random.nextBoolean() ? AWKWARD_BYTES[random.nextInt(AWKWARD_BYTES.length)] : (byte) random.nextInt();
    }

    static Settings settings(String name, String value) {
        return DEFAULTS.with(Map.of(name, value));
    }

    /** Its expressions all fail, so that only literals are read. */
    static Decoder decoder(String format, List<Field> fields, Settings settings) {
        List<InputField> inputs = fields.stream()
                .map(field -> new InputField(field.name(), field.type(), false))
                .toList();
        return Formats.input(format)
                .decoder(
                        inputs,
                        settings,
                        expressions(expression -> {
                            throw new DataException(SYNTAX_ERROR, "No literal: " + expression);
                        }),
                        SCHEMAS);
    }

    static ExpressionReader expressions(Function<Bytes, Object> values) {
        return new ExpressionReader() {
            @Override
            public Object evaluate(Bytes expression, Type type) {
                return values.apply(expression);
            }

            @Override
            public Type type(String name) {
                return Parser.type(name);
            }
        };
    }

    static byte[] encode(String format, List<Field> fields, Settings settings, Block... blocks) throws IOException {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        Encoder encoder = Formats.output(format).encoder(fields, settings, output, SCHEMAS);
        for (Block block : blocks) {
            encoder.write(block);
        }
        encoder.finish(Duration.ZERO);
        return output.toByteArray();
    }

    static List<List<Object>> decodeAll(Decoder decoder, InputStream input) throws IOException {
        List<List<Object>> rows = new ArrayList<>();
        for (boolean more = true; more; ) {
            more = decoder.decodeStream(input, 2, Long.MAX_VALUE);
            rows.addAll(rows(decoder.takeBlock()));
        }
        return rows;
    }

    static InputStream stream(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    static List<List<Object>> rows(Block block) {
        return IntStream.range(0, block.rowCount())
                .mapToObj(row ->
                        block.columns().stream().map(column -> column.get(row)).toList())
                .toList();
    }
}
