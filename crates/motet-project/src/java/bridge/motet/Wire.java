package motet;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.stream.IntStream;

/** Values as bytes. The format is described in wire.rs. */
final class Wire {
  private static final int DEEPEST = 200;

  /** Null until a call needs a model. */
  Elements elements;

  private final List<Object> remotes = new ArrayList<>();
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();

  void forgetRemotes() {
    remotes.clear();
    numbers.clear();
  }

  Object read(DataInputStream in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case 'N' -> null;
      case 'Z' -> in.readBoolean();
      case 'I' -> in.readInt();
      case 'J' -> in.readLong();
      case 'F' -> in.readFloat();
      case 'D' -> in.readDouble();
      case 'C' -> in.readChar();
      case 'T' -> new Date(in.readLong());
      case 'B' -> new BigInteger(readText(in));
      case 'M' -> new BigDecimal(readText(in));
      case 'S' -> readText(in);
      case 'Y' -> in.readNBytes(in.readInt());
      case 'E' -> elements.element(in.readInt());
      case 'R' -> remotes.get(in.readInt());
      case 'L' -> readAll(in, new ArrayList<>());
      case 'O', 'H' -> readAll(in, new LinkedHashSet<>());
      case 'P' -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
          map.put(read(in), read(in));
        }
        yield map;
      }
      default -> throw new IOException("unknown tag " + tag);
    };
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
  }

  private Collection<Object> readAll(DataInputStream in, Collection<Object> items) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      items.add(read(in));
    }
    return items;
  }

  void write(DataOutputStream out, Object value, int depth) throws IOException {
    if (depth > DEEPEST) {
      throw new Refusal(true, "Java gives collections that are nested too deeply", "");
    }
    Integer element = value == null || elements == null ? null : elements.numberOf(value);
    if (value == null) {
      out.writeByte('N');
    } else if (element != null) {
      tagged(out, 'E').writeInt(element);
    } else if (value instanceof Boolean truth) {
      tagged(out, 'Z').writeBoolean(truth);
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      tagged(out, 'I').writeInt(((Number) value).intValue());
    } else if (value instanceof Long number) {
      tagged(out, 'J').writeLong(number);
    } else if (value instanceof Float number) {
      tagged(out, 'F').writeFloat(number);
    } else if (value instanceof Double number) {
      tagged(out, 'D').writeDouble(number);
    } else if (value instanceof Character unit) {
      tagged(out, 'C').writeChar(unit);
    } else if (value instanceof Date date) {
      tagged(out, 'T').writeLong(date.getTime());
    } else if (value instanceof String || value instanceof BigInteger || value instanceof BigDecimal) {
      writeText(tagged(out, value instanceof String ? 'S' : value instanceof BigInteger ? 'B' : 'M'), value.toString());
    } else if (value instanceof byte[] bytes) {
      tagged(out, 'Y').writeInt(bytes.length);
      out.write(bytes);
    } else if (value instanceof Collection<?> items) {
      boolean isOrdered = items instanceof LinkedHashSet || items instanceof SortedSet;
      writeAll(tagged(out, isOrdered ? 'O' : items instanceof Set ? 'H' : 'L'), items.toArray(), depth);
    } else if (value.getClass().isArray()) {
      Object[] items = IntStream.range(0, Array.getLength(value)).mapToObj(index -> Array.get(value, index)).toArray();
      writeAll(tagged(out, 'L'), items, depth);
    } else if (value instanceof Map<?, ?> map) {
      tagged(out, 'P').writeInt(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        write(out, entry.getKey(), depth + 1);
        write(out, entry.getValue(), depth + 1);
      }
    } else {
      if (numbers.putIfAbsent(value, remotes.size()) == null) {
        remotes.add(value);
      }
      tagged(out, 'R').writeInt(numbers.get(value));
      writeText(out, (value instanceof Class<?> type ? type : value.getClass()).getName());
      writeText(out, String.valueOf(value.toString()));
    }
  }

  private void writeAll(DataOutputStream out, Object[] items, int depth) throws IOException {
    out.writeInt(items.length);
    for (Object item : items) {
      write(out, item, depth + 1);
    }
  }

  static DataOutputStream tagged(DataOutputStream out, char tag) throws IOException {
    out.writeByte(tag);
    return out;
  }

  static void writeText(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
