package dev.penstock.internal.parts.parquet;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.CountingInputStream;
import dev.penstock.PenstockException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * DuckDB does not read BYTE_STREAM_SPLIT for values of a fixed length, such as decimals. A chunk of those is written
 * again at the end of its file, plain and uncompressed.
 */
final class ByteStreamSplitRewriter {
    private static final int PAGE_MEBIBYTES = 64;
    private static final int SNAPPY_WINDOW_BYTES = 1 << 16;

    private ByteStreamSplitRewriter() {}

    /** Leaves any other chunk as it is. */
    static void rewrite(ColumnChunk chunk, ParquetSchemaNode leaf, RandomAccessFile file, Runnable checkpoint)
            throws IOException {
        ColumnMetaData meta = chunk.getMeta_data();
        if (meta == null
                || meta.getType() != Type.FIXED_LEN_BYTE_ARRAY
                || !meta.getEncodings().contains(Encoding.BYTE_STREAM_SPLIT)) {
            return;
        }
        // Some writers give a dictionary's offset as zero where there is none.
        long position =
                meta.getDictionary_page_offset() > 0 ? meta.getDictionary_page_offset() : meta.getData_page_offset();
        long end = Math.min(position + meta.getTotal_compressed_size(), file.length());
        long start = file.length();
        meta.setData_page_offset(start).unsetDictionary_page_offset();
        while (position < end) {
            checkpoint.run();
            file.seek(position);
            CountingInputStream input =
                    new CountingInputStream(new BufferedInputStream(Channels.newInputStream(file.getChannel())));
            PageHeader header = Util.readPageHeader(input);
            byte[] page = uncompressed(header, input, meta.getCodec());
            position += input.getCount();
            join(header, page, leaf);
            append(header, page, file);
            if (header.isSetDictionary_page_header()) {
                meta.setDictionary_page_offset(start).setData_page_offset(file.length());
            }
        }
        meta.setCodec(CompressionCodec.UNCOMPRESSED)
                .setEncodings(meta.getEncodings().stream()
                        .map(encoding -> encoding == Encoding.BYTE_STREAM_SPLIT ? Encoding.PLAIN : encoding)
                        .toList())
                .setTotal_compressed_size(file.length() - start)
                .setTotal_uncompressed_size(file.length() - start)
                .unsetEncoding_stats();
        chunk.unsetOffset_index_offset();
        chunk.unsetOffset_index_length();
    }

    /** A page of version 2 has its levels in front of what is compressed. */
    private static byte[] uncompressed(PageHeader header, InputStream input, CompressionCodec codec)
            throws IOException {
        int size = header.getUncompressed_page_size();
        if (Math.max(size, header.getCompressed_page_size()) > PAGE_MEBIBYTES << 20) {
            throw new IOException("a page is larger than the limit of " + PAGE_MEBIBYTES + " MiB");
        }
        byte[] stored = input.readNBytes(header.getCompressed_page_size());
        DataPageHeaderV2 version2 = header.getData_page_header_v2();
        int levels = version2 == null ? 0 : levelBytes(version2);
        if (codec == CompressionCodec.UNCOMPRESSED
                || levels == size
                || (version2 != null && !version2.isIs_compressed())) {
            return stored;
        }
        byte[] page = Arrays.copyOf(stored, size);
        try (InputStream values =
                decompressing(new ByteArrayInputStream(stored, levels, stored.length - levels), codec)) {
            if (values.readNBytes(page, levels, size - levels) < size - levels || values.read() >= 0) {
                throw new IOException("a page does not have the size that its header gives");
            }
        }
        return page;
    }

    private static InputStream decompressing(InputStream input, CompressionCodec codec) throws IOException {
        return switch (codec) {
            case SNAPPY -> new SnappyCompressorInputStream(input, SNAPPY_WINDOW_BYTES);
            case GZIP -> new GZIPInputStream(input);
            case ZSTD -> new ZstdInputStreamNoFinalizer(input);
            case LZ4_RAW -> new BlockLZ4CompressorInputStream(input);
            default ->
                throw PenstockException.unsupported(
                        "Parquet's BYTE_STREAM_SPLIT for values of a fixed length, with the codec " + codec + ",");
        };
    }

    private static int levelBytes(DataPageHeaderV2 header) {
        return header.getRepetition_levels_byte_length() + header.getDefinition_levels_byte_length();
    }

    /** Makes a page plain, in place. In a page of version 1, each kind of level has its length in front. */
    private static void join(PageHeader header, byte[] page, ParquetSchemaNode leaf) throws IOException {
        int from = 0;
        if (header.isSetData_page_header_v2()
                && header.getData_page_header_v2().getEncoding() == Encoding.BYTE_STREAM_SPLIT) {
            from = levelBytes(header.getData_page_header_v2().setEncoding(Encoding.PLAIN));
        } else if (header.isSetData_page_header()
                && header.getData_page_header().getEncoding() == Encoding.BYTE_STREAM_SPLIT) {
            header.getData_page_header().setEncoding(Encoding.PLAIN);
            for (int i = 0; i < leaf.levelKinds(); i++) {
                from += Integer.BYTES
                        + ByteBuffer.wrap(page).order(ByteOrder.LITTLE_ENDIAN).getInt(from);
            }
        } else {
            return;
        }
        // The first bytes of all values come first, then their second bytes, and so on.
        byte[] streams = Arrays.copyOfRange(page, from, page.length);
        int width = leaf.element().getType_length();
        if (width <= 0 || streams.length % width != 0) {
            throw new IOException("a page does not hold whole values");
        }
        int count = streams.length / width;
        for (int at = 0; at < streams.length; at++) {
            page[from + at] = streams[at % width * count + at / width];
        }
    }

    private static void append(PageHeader header, byte[] page, RandomAccessFile file) throws IOException {
        header.setCompressed_page_size(page.length).unsetCrc();
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        Util.writePageHeader(header, head);
        file.seek(file.length());
        file.write(head.toByteArray());
        file.write(page);
    }
}
