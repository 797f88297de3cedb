package bank;

/** Each withdrawal costs a fee. */
public class Savings extends Account {
  private static final int FEE = 2;

  /* Test Charges {
    deposit(10);
    withdraw(5);
    assertEquals(5 - FEE, balance());
  } */
  @Override
  public void withdraw(int amount) {
    super.withdraw(amount + FEE);
  }
}
