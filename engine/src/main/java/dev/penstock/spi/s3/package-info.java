/** Object storage as the engine uses it, and the disks and storage policies of the config. */
@NullMarked
package dev.penstock.spi.s3;

import org.jspecify.annotations.NullMarked;
