package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.InputStream;

/**
 * One statement of a script, without its semicolon.
 *
 * @param bytes one character for each byte, because a string literal need not be valid UTF-8
 * @param line where it starts, from 1
 * @param terminated whether its end was marked, as opposed to the script just ending
 * @param awaitsData whether it is an INSERT that stops where its rows would start
 */
record ScriptStatement(String bytes, int line, boolean terminated, boolean awaitsData) {
    InputStream open() {
        return new ByteArrayInputStream(bytes.getBytes(ISO_8859_1));
    }
}
