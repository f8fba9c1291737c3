package dev.penstock.server.http.encoding;

import java.util.Optional;

/**
 * How a body is compressed.
 *
 * @param inBlocks whether it is in ClickHouse's blocks, which no header announces
 * @param coding what is applied on top of that
 */
public record BodyCompression(boolean inBlocks, Optional<ContentCoding> coding) {
    public static final BodyCompression NONE = new BodyCompression(false, Optional.empty());
}
