package dev.penstock.internal.parts.parquet;

import dev.penstock.spi.iceberg.IcebergSnapshot.ColumnMetrics;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;

/** Sums up the statistics of an Iceberg part's row groups, for a manifest. Only columns that are not containers have any. */
public final class FooterMetrics {
    private FooterMetrics() {}

    /** Of the file, only the footer need be there. */
    public static List<ColumnMetrics> read(Path path) {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            return of(ParquetReader.footer(file));
        } catch (IOException e) {
            throw ParquetReader.unreadable(path, e);
        }
    }

    private static List<ColumnMetrics> of(FileMetaData footer) throws IOException {
        List<ColumnMetrics> metrics = new ArrayList<>();
        for (ParquetSchemaNode node : ParquetSchemaNode.of(footer.getSchema()).children()) {
            if (node.children().isEmpty() && node.element().isSetField_id()) {
                metrics.add(of(
                        node.element(),
                        footer.getRow_groups().stream()
                                .map(group ->
                                        group.getColumns().get(node.column()).getMeta_data())
                                .toList()));
            }
        }
        return metrics;
    }

    private static ColumnMetrics of(SchemaElement leaf, List<ColumnMetaData> chunks) {
        long sizeBytes = chunks.stream()
                .mapToLong(ColumnMetaData::getTotal_compressed_size)
                .sum();
        long nullCount = chunks.stream()
                .mapToLong(chunk -> chunk.getStatistics().getNull_count())
                .sum();
        List<Statistics> ofValues = chunks.stream()
                .filter(chunk -> chunk.getStatistics().getNull_count() < chunk.getNum_values())
                .map(ColumnMetaData::getStatistics)
                .toList();
        if (ofValues.isEmpty() || !ofValues.stream().allMatch(each -> each.isSetMin_value() && each.isSetMax_value())) {
            return new ColumnMetrics(leaf.getField_id(), sizeBytes, nullCount, null, null);
        }
        Comparator<byte[]> order = order(leaf);
        return new ColumnMetrics(
                leaf.getField_id(),
                sizeBytes,
                nullCount,
                bound(
                        leaf,
                        ofValues.stream()
                                .map(Statistics::getMin_value)
                                .min(order)
                                .orElseThrow()),
                bound(
                        leaf,
                        ofValues.stream()
                                .map(Statistics::getMax_value)
                                .max(order)
                                .orElseThrow()));
    }

    private static Comparator<byte[]> order(SchemaElement leaf) {
        return switch (leaf.getType()) {
            case INT32, INT64 -> Comparator.comparing(plain -> integer(leaf, plain));
            case FLOAT -> Comparator.comparing(plain -> littleEndian(plain).getFloat());
            case DOUBLE -> Comparator.comparing(plain -> littleEndian(plain).getDouble());
            default -> isDecimal(leaf) ? Comparator.comparing(plain -> integer(leaf, plain)) : Arrays::compareUnsigned;
        };
    }

    /** Iceberg writes a value as Parquet does, except that a decimal is always big-endian and as short as it can be. */
    private static byte[] bound(SchemaElement leaf, byte[] plain) {
        return isDecimal(leaf) ? integer(leaf, plain).toByteArray() : plain;
    }

    private static boolean isDecimal(SchemaElement leaf) {
        return leaf.getConverted_type() == ConvertedType.DECIMAL
                || (leaf.isSetLogicalType() && leaf.getLogicalType().isSetDECIMAL());
    }

    private static BigInteger integer(SchemaElement leaf, byte[] plain) {
        return switch (leaf.getType()) {
            case INT32 -> BigInteger.valueOf(littleEndian(plain).getInt());
            case INT64 -> BigInteger.valueOf(littleEndian(plain).getLong());
            default -> new BigInteger(plain);
        };
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
