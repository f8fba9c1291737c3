package dev.penstock.internal.sql.function.hash;

import static com.google.common.hash.Hashing.crc32;
import static dev.penstock.internal.base.type.IntegerType.INT32;
import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.COLUMN_WITHOUT_ARGUMENTS;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.NumberValues;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.MurmurHash2;

/**
 * The hash and checksum functions. The algorithms come from libraries wherever one gives the same bytes as ClickHouse.
 */
public final class HashFunctions {
    private static final ParameterType TEXT_OR_IPV6 =
            new ParameterType("String or IPv6", type -> type.isText() || type == SimpleType.IPV6);
    private static final ParameterType HELD_AS_INTEGER = new ParameterType(
            "Integer",
            type -> type.isInteger() || type.isDate() || type.kind() == TypeKind.DATE_TIME || type == SimpleType.IPV4);
    private static final ParameterType SIGNED =
            new ParameterType("Signed integer", type -> type instanceof IntegerType integer && integer.signed());

    private static final int GCC_SEED = 0xc70f6907;
    private static final int KAFKA_SEED = 0x9747b28c;

    public static final List<FunctionDefinition> ROWS = List.of(
            any("cityHash64", ofLongs(CityHash::of, CityHash::combine, true)),
            any("farmFingerprint64", ofLongs(Hashing.farmHashNa()::hashBytesToLong, CityHash::fingerprint, true)),
            any("xxHash64", ofLongs(Hashing.xxh64()::hashBytesToLong, CityHash::combine, false)),
            any("xxh3", ofLongs(Hashing.xxh3_64()::hashBytesToLong, CityHash::combine, false)),
            any("xxHash32", xoring(4, Hashing.xxh32()::hashBytesToInt)),
            any("murmurHash2_32", xoring(4, bytes -> MurmurHash2.hash32(bytes, bytes.length, 0))),
            any("murmurHash2_64", xoring(8, bytes -> MurmurHash2.hash64(bytes, bytes.length, 0))),
            any("gccMurmurHash", xoring(8, bytes -> MurmurHash2.hash64(bytes, bytes.length, GCC_SEED))),
            any(
                    "kafkaMurmurHash",
                    xoring(4, bytes -> MurmurHash2.hash32(bytes, bytes.length, KAFKA_SEED) & Integer.MAX_VALUE)),
            any("murmurHash3_32", xoring(4, Hashing.murmur3_32()::hashBytesToInt)),
            any(
                    "murmurHash3_64",
                    xoring(
                            8,
                            bytes -> murmur(bytes).getLeastSignificantBits()
                                    ^ murmur(bytes).getMostSignificantBits())),
            any("murmurHash3_128", rehashing(16, bytes -> murmur(bytes).toByteArray())),
            any("sipHash64", rehashing(8, bytes -> NumberHashing.bytes(new SipHash(bytes).toLong(), 8))),
            any("sipHash128", rehashing(16, bytes -> new SipHash(bytes).toBytes())),
            any(
                    "halfMD5",
                    rehashing(
                            8,
                            bytes -> NumberHashing.bytes(
                                    ByteBuffer.wrap(DigestUtils.md5(bytes)).getLong(), 8))),
            digest("MD5", "MD5"),
            digest("SHA1", "SHA-1"),
            digest("SHA224", "SHA-224"),
            digest("SHA256", "SHA-256"),
            digest("SHA384", "SHA-384"),
            digest("SHA512", "SHA-512"),
            digest("SHA512_256", "SHA-512/256"),
            text(
                    scalar("CRC32").with(ANY_CASE),
                    UINT32,
                    bytes -> crc32().hashBytes(bytes).padToLong()),
            text(scalar("CRC32IEEE").with(ANY_CASE), UINT32, bytes -> crc(bytes, 0xedb88320L)),
            text(scalar("CRC64").with(ANY_CASE), UINT64, bytes -> crc(bytes, 0xc96c5795d7870f42L)),
            text(scalar("javaHash"), INT32, HashFunctions::javaHash),
            text(scalar("hiveHash"), INT32, bytes -> javaHash(bytes) & Integer.MAX_VALUE),
            scalar("javaHash")
                    .takes(SIGNED)
                    .by(arguments -> arguments.type(0) == INT64
                            ? Terms.java(INT32, values -> (long) values[0].hashCode(), arguments.get(0))
                            : Terms.sql(INT32, "{0}", arguments.get(0))),
            scalar("intHash32")
                    .takes(HELD_AS_INTEGER)
                    .java(UINT32, values -> NumberHashing.intHash32((Long) values[0])),
            scalar("intHash64")
                    .takes(HELD_AS_INTEGER)
                    .java(UINT64, values -> NumberHashing.intHash64((Long) values[0])),
            scalar("jumpConsistentHash")
                    .takes(INTEGER, INTEGER)
                    .java(INT32, values -> jump((Long) values[0], (Long) values[1])));

    private HashFunctions() {}

    private static FunctionDefinition any(String name, ValueHash hash) {
        return scalar(name)
                .with(PROPAGATES_NULLS, COLUMN_WITHOUT_ARGUMENTS)
                .repeated(ANY)
                .by(arguments -> {
                    List<Type> types = arguments.types();
                    return new KernelCall(
                            hash.type(), values -> hash.of(types, Arrays.asList(values)), arguments.all());
                });
    }

    private static ValueHash ofLongs(
            ToLongFunction<byte[]> algorithm, LongBinaryOperator combiner, boolean mixesNumbers) {
        return new ValueHash(
                Long.BYTES,
                bytes -> NumberHashing.bytes(algorithm.applyAsLong(bytes), Long.BYTES),
                (left, right) -> NumberHashing.bytes(
                        combiner.applyAsLong(NumberHashing.read(left), NumberHashing.read(right)), Long.BYTES),
                mixesNumbers);
    }

    private static ValueHash xoring(int width, ToLongFunction<byte[]> algorithm) {
        LongUnaryOperator mix = width == Long.BYTES ? NumberHashing::intHash64 : NumberHashing::intHash32;
        return new ValueHash(
                width,
                bytes -> NumberHashing.bytes(algorithm.applyAsLong(bytes), width),
                (left, right) -> NumberHashing.bytes(
                        mix.applyAsLong(NumberHashing.read(left)) ^ NumberHashing.read(right), width),
                false);
    }

    private static ValueHash rehashing(int width, UnaryOperator<byte[]> algorithm) {
        return new ValueHash(
                width,
                algorithm,
                (left, right) -> algorithm.apply(
                        ByteBuffer.allocate(2 * width).put(left).put(right).array()),
                false);
    }

    private static FunctionDefinition digest(String name, String algorithm) {
        return scalar(name).with(PROPAGATES_NULLS).takes(TEXT_OR_IPV6).by(arguments -> {
            Type type = arguments.type(0);
            return Terms.java(
                    new FixedStringType(DigestUtils.getDigest(algorithm).getDigestLength()),
                    values ->
                            new Bytes(DigestUtils.getDigest(algorithm).digest(NumberValues.inMemory(type, values[0]))),
                    arguments.get(0));
        });
    }

    private static FunctionDefinition text(
            FunctionDefinition.Builder row, Type result, ToLongFunction<byte[]> algorithm) {
        return row.takes(TEXT).java(result, values -> algorithm.applyAsLong(((Bytes) values[0]).array()));
    }

    private static HashValue128 murmur(byte[] bytes) {
        return Hashing.murmur3_128().hashBytesTo128Bits(bytes);
    }

    /** Unlike the standard checksums of these polynomials, it starts from zero and is not inverted. */
    private static long crc(byte[] bytes, long polynomial) {
        long checksum = 0;
        for (byte next : bytes) {
            checksum ^= next & 0xFF;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                checksum = (checksum >>> 1) ^ (polynomial & -(checksum & 1));
            }
        }
        return checksum;
    }

    private static long javaHash(byte[] bytes) {
        int hash = 0;
        for (byte next : bytes) {
            hash = 31 * hash + next;
        }
        return hash;
    }

    private static long jump(long key, long buckets) {
        if (buckets <= 0 || buckets > Integer.MAX_VALUE) {
            throw new DataException(
                    BAD_ARGUMENTS, "jumpConsistentHash needs from 1 to " + Integer.MAX_VALUE + " buckets");
        }
        long state = key;
        long bucket = 0;
        for (long next = 0; next < buckets; next = (long) ((bucket + 1) * (0x1p31 / (double) ((state >>> 33) + 1)))) {
            bucket = next;
            state = state * 2862933555777941757L + 1;
        }
        return bucket;
    }
}
