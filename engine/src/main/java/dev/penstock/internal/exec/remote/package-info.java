/** Fetches what the scans of a plan read of files that lie on other nodes or in object storage. */
@NullMarked
package dev.penstock.internal.exec.remote;

import org.jspecify.annotations.NullMarked;
