package dev.penstock.internal.sql.function.hash;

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
import static dev.penstock.internal.sql.function.ParameterType.TUPLE;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher32;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.primitives.Chars;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.hash.CityHash;
import dev.penstock.internal.base.hash.NumberHashing;
import dev.penstock.internal.base.hash.SipHash;
import dev.penstock.internal.base.type.FixedStringType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.binary.ClickHouseValueLayout;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Kernels.BytesToLong;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Terms;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.ToLongFunction;
import java.util.zip.CRC32;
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
            any("cityHash64", ValueHash.of(8, CityHash::of, CityHash::combine, true)),
            any("farmFingerprint64", ValueHash.of(8, library(Hashing.farmHashNa()), CityHash::fingerprint, true)),
            any("xxHash64", ValueHash.of(8, library(Hashing.xxh64()), CityHash::combine, false)),
            any("xxh3", ValueHash.of(8, library(Hashing.xxh3_64()), CityHash::combine, false)),
            any("xxHash32", xoring(4, library32(Hashing.xxh32()))),
            any("murmurHash2_32", xoring(4, ofCopy(bytes -> MurmurHash2.hash32(bytes, bytes.length, 0)))),
            any("murmurHash2_64", xoring(8, ofCopy(bytes -> MurmurHash2.hash64(bytes, bytes.length, 0)))),
            any("gccMurmurHash", xoring(8, ofCopy(bytes -> MurmurHash2.hash64(bytes, bytes.length, GCC_SEED)))),
            any(
                    "kafkaMurmurHash",
                    xoring(
                            4,
                            ofCopy(bytes -> MurmurHash2.hash32(bytes, bytes.length, KAFKA_SEED) & Integer.MAX_VALUE))),
            any("murmurHash3_32", xoring(4, library32(Hashing.murmur3_32()))),
            any("murmurHash3_64", xoring(8, HashFunctions::murmur64)),
            any("murmurHash3_128", ValueHash.of128Bits(HashFunctions::murmur128)),
            any("sipHash64", rehashing(SipHash::of)),
            any("sipHash128", ValueHash.of128Bits(SipHash::of128Bits)),
            any("sipHash128Reference", referenceSipHash(0, 0)),
            keyed(
                    "sipHash64Keyed",
                    (first, second) -> rehashing((data, from, to) -> SipHash.keyed(first, second, data, from, to))),
            keyed(
                    "sipHash128Keyed",
                    (first, second) -> ValueHash.of128Bits((data, from, to, hashes, at) ->
                            SipHash.keyed128Bits(first, second, data, from, to, hashes, at))),
            keyed("sipHash128ReferenceKeyed", HashFunctions::referenceSipHash),
            any(
                    "halfMD5",
                    rehashing(ofCopy(
                            bytes -> ByteBuffer.wrap(DigestUtils.md5(bytes)).getLong()))),
            digest("MD5", "MD5"),
            digest("SHA1", "SHA-1"),
            digest("SHA224", "SHA-224"),
            digest("SHA256", "SHA-256"),
            digest("SHA384", "SHA-384"),
            digest("SHA512", "SHA-512"),
            digest("SHA512_256", "SHA-512/256"),
            text(scalar("CRC32").with(ANY_CASE), UINT32, HashFunctions::crc32),
            text(scalar("CRC32IEEE").with(ANY_CASE), UINT32, crc(0xedb88320L)),
            text(scalar("CRC64").with(ANY_CASE), UINT64, crc(0xc96c5795d7870f42L)),
            text(scalar("javaHash"), INT32, HashFunctions::javaHash),
            text(scalar("javaHashUTF16LE"), INT32, HashFunctions::javaHashOfUtf16),
            text(scalar("hiveHash"), INT32, (data, from, to) -> javaHash(data, from, to) & Integer.MAX_VALUE),
            scalar("javaHash")
                    .takes(SIGNED)
                    .by(arguments -> arguments.type(0) == INT64
                            ? Terms.kernel(INT32, Kernels.longToLong(Long::hashCode), arguments.get(0))
                            : Terms.sql(INT32, "{0}", arguments.get(0))),
            text(scalar("URLHash"), UINT64, HashFunctions::urlHash),
            scalar("intHash32").takes(HELD_AS_INTEGER).kernel(UINT32, Kernels.longToLong(NumberHashing::intHash32)),
            scalar("intHash64").takes(HELD_AS_INTEGER).kernel(UINT64, Kernels.longToLong(NumberHashing::intHash64)),
            scalar("jumpConsistentHash")
                    .takes(INTEGER, INTEGER)
                    .kernel(INT32, Kernels.longsToLong(HashFunctions::jump)));

    private HashFunctions() {}

    private static FunctionDefinition any(String name, ValueHash hash) {
        return scalar(name).with(COLUMN_WITHOUT_ARGUMENTS).repeated(ANY).kernel(hash.type(), hash);
    }

    private static FunctionDefinition keyed(String name, KeyedHash hash) {
        return scalar(name).takes(TUPLE).repeated(ANY).with(PROPAGATES_NULLS).by(arguments -> {
            if (!((TupleType) arguments.type(0)).elements().equals(List.of(UINT64, UINT64))) {
                throw new PenstockException(BAD_ARGUMENTS, "The key of " + name + " must be a tuple of two UInt64");
            }
            return KernelCall.of(hash.withKey(0, 0).type(), hash, arguments.all());
        });
    }

    private static ValueHash referenceSipHash(long firstKey, long secondKey) {
        return ValueHash.of128Bits((data, from, to, hashes, at) ->
                SipHash.reference128Bits(firstKey, secondKey, data, from, to, hashes, at));
    }

    private static BytesToLong library(Hasher64 hasher) {
        return (data, from, to) -> hasher.hashBytesToLong(data, from, to - from);
    }

    private static BytesToLong library32(Hasher32 hasher) {
        return (data, from, to) -> hasher.hashBytesToInt(data, from, to - from);
    }

    /** For a library that hashes only whole arrays. */
    private static BytesToLong ofCopy(ToLongFunction<byte[]> algorithm) {
        return (data, from, to) -> algorithm.applyAsLong(Arrays.copyOfRange(data, from, to));
    }

    private static ValueHash xoring(int width, BytesToLong algorithm) {
        LongBinaryOperator combiner = width == Long.BYTES
                ? (left, right) -> NumberHashing.intHash64(left) ^ right
                : (left, right) -> NumberHashing.intHash32(left) ^ right;
        return ValueHash.of(width, algorithm, combiner, false);
    }

    private static ValueHash rehashing(BytesToLong algorithm) {
        return ValueHash.of(
                Long.BYTES,
                algorithm,
                (left, right) -> algorithm.apply(NumberHashing.bytes(left, right), 0, 2 * Long.BYTES),
                false);
    }

    private static FunctionDefinition digest(String name, String algorithm) {
        return scalar(name)
                .with(PROPAGATES_NULLS)
                .takes(TEXT_OR_IPV6)
                .by(arguments -> Terms.kernel(
                        new FixedStringType(DigestUtils.getDigest(algorithm).getDigestLength()),
                        input -> digests(
                                DigestUtils.getDigest(algorithm),
                                ClickHouseValueLayout.bytes(input.type(0), input.column(0))),
                        arguments.get(0)));
    }

    private static BytesColumn digests(MessageDigest digest, BytesColumn values) {
        int width = digest.getDigestLength();
        byte[] results = new byte[width * values.size()];
        try {
            for (int row = 0; row < values.size(); row++) {
                digest.update(values.data(), values.start(row), values.end(row) - values.start(row));
                digest.digest(results, row * width, width);
            }
        } catch (DigestException e) {
            throw new IllegalStateException("A digest is longer than it said", e);
        }
        return BytesColumn.ofWidth(results, width, values.size());
    }

    private static FunctionDefinition text(FunctionDefinition.Builder row, Type result, BytesToLong algorithm) {
        return row.takes(TEXT).kernel(result, Kernels.bytesToLong(algorithm));
    }

    /** A last slash, question mark or hash sign does not count. */
    private static long urlHash(byte[] data, int from, int to) {
        return CityHash.of(data, from, to > from && "/?#".indexOf(data[to - 1]) >= 0 ? to - 1 : to);
    }

    private static long murmur64(byte[] data, int from, int to) {
        HashValue128 hash = Hashing.murmur3_128().hashBytesTo128Bits(data, from, to - from);
        return hash.getLeastSignificantBits() ^ hash.getMostSignificantBits();
    }

    private static void murmur128(byte[] data, int from, int to, long[] hashes, int at) {
        HashValue128 hash = Hashing.murmur3_128().hashBytesTo128Bits(data, from, to - from);
        hashes[at] = hash.getLeastSignificantBits();
        hashes[at + 1] = hash.getMostSignificantBits();
    }

    private static long crc32(byte[] data, int from, int to) {
        CRC32 checksum = new CRC32();
        checksum.update(data, from, to - from);
        return checksum.getValue();
    }

    /** Unlike the standard checksums of these polynomials, it starts from zero and is not inverted. */
    private static BytesToLong crc(long polynomial) {
        long[] ofByte = new long[1 << Byte.SIZE];
        for (int value = 0; value < ofByte.length; value++) {
            long checksum = value;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                checksum = (checksum >>> 1) ^ (polynomial & -(checksum & 1));
            }
            ofByte[value] = checksum;
        }
        return (data, from, to) -> {
            long checksum = 0;
            for (int at = from; at < to; at++) {
                checksum = (checksum >>> Byte.SIZE) ^ ofByte[((int) checksum ^ data[at]) & 0xFF];
            }
            return checksum;
        };
    }

    private static long javaHash(byte[] data, int from, int to) {
        int hash = 0;
        for (int at = from; at < to; at++) {
            hash = 31 * hash + data[at];
        }
        return hash;
    }

    /** A byte order mark does not count. */
    private static long javaHashOfUtf16(byte[] data, int from, int to) {
        if ((to - from) % Character.BYTES != 0) {
            throw new DataException(BAD_ARGUMENTS, "Text in UTF-16 must have an even number of bytes");
        }
        int hash = 0;
        for (int at = from; at < to; at += Character.BYTES) {
            int unit = Chars.fromBytes(data[at + 1], data[at]);
            hash = at == from && unit == 0xFEFF ? 0 : 31 * hash + unit;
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
