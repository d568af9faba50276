# garch homework
# I followed the arch package examples because I missed the class

import pandas
import matplotlib.pyplot as plt
from arch import arch_model

data = pandas.read_csv("Returns.csv")
data["date"] = pandas.to_datetime(data["date"])
data = data.set_index("date")
data = data * 100

am = arch_model(data.JPM)
res = am.fit(disp="off")
print(res.summary())
jpm_total = res.params["alpha[1]"] + res.params["beta[1]"]
print("JPM alpha+beta =", jpm_total)

print()
print("QUESTION 1")
am = arch_model(data.AAPL)
res = am.fit(disp="off")
print("normal: AIC", res.aic, "BIC", res.bic)
am = arch_model(data.AAPL, dist="studentst")
res = am.fit(disp="off")
print("student: AIC", res.aic, "BIC", res.bic)
print("The student distribution fits Apple better because both of its scores are lower.")

print()
print("QUESTION 2")
a = res.params["alpha[1]"]
b = res.params["beta[1]"]
print("a =", a)
print("b =", b)
print("a+b =", a + b)
print("Persistence tells you how much of a volatility shock is carried into the next day, and for Apple it is almost all.")

print()
print("QUESTION 3")
plt.plot(res.conditional_volatility)
plt.ylabel("% per day")
plt.title("Apple")
plt.show()
print("One turbulent period is March 2020 when covid lockdowns started.")

print()
print("QUESTION 4")
sq1 = data.AAPL ** 2
sq2 = res.resid ** 2
for i in range(1, 11):
    print(i, round(sq1.autocorr(i), 4), round(sq2.autocorr(i), 4))
print("The two columns are nearly the same so the model seems to have only removed the average return.")

print()
print("QUESTION 5")
am = arch_model(data.MCD)
res = am.fit(disp="off")
a = res.params["alpha[1]"]
b = res.params["beta[1]"]
print("MCD", a + b, "JPM", jpm_total)
if a + b < jpm_total:
    print("McDonalds forgets shocks faster than JP Morgan does, maybe because burgers are safer than banking.")
else:
    print("McDonalds is more persistent.")
