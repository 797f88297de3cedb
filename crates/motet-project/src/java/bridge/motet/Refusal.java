package motet;

/** Why a call cannot be made, as opposed to what the user's code throws. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whether Eclipse could make the call. */
  final boolean isUnsupported;

  /** A note for the user, perhaps empty. */
  final String note;

  Refusal(boolean isUnsupported, String message, String note) {
    super(message);
    this.isUnsupported = isUnsupported;
    this.note = note;
  }
}
