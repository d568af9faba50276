import numpy as np
import matplotlib.pyplot as pl
from arch.univariate import ZeroMean, GARCH, Normal, StudentsT

# I come from Matlab so arrays only, no dataframes. Written answers are at the bottom.
names = open('Returns.csv').readline().strip().split(',')[1:]
X = np.loadtxt('Returns.csv', delimiter=',', skiprows=1, usecols=range(1, 9))
t = np.loadtxt('Returns.csv', delimiter=',', skiprows=1, usecols=0, dtype='datetime64[D]')
rA = 100*X[:, names.index('AAPL')]
rJ = 100*X[:, names.index('JPM')]
rG = 100*X[:, names.index('GE')]

fN = ZeroMean(rA, volatility=GARCH(1, 0, 1), distribution=Normal()).fit(disp='off')
fT = ZeroMean(rA, volatility=GARCH(1, 0, 1), distribution=StudentsT()).fit(disp='off')
LL = np.array([fN.loglikelihood, fT.loglikelihood])
k = np.array([3, 4])
T = len(rA)
AIC = 2*k - 2*LL
BIC = k*np.log(T) - 2*LL
print('AAPL [normal t]  AIC', AIC.round(2), ' BIC', BIC.round(2))

w, a, b, dof = np.array(fT.params)
print('AAPL t: a = %.4f  b = %.4f  a+b = %.4f' % (a, b, a+b))

s = fT.conditional_volatility
pl.figure(1)
pl.plot(t, s*np.sqrt(252), 'k', lw=.5)
pl.ylabel('AAPL annualised vol, %')


def ac(v, L):
    v = v - v.mean()
    return np.array([v[j:] @ v[:-j] for j in range(1, L+1)])/(v @ v)


e = fT.resid
c1, c2 = ac(rA**2, 20), ac(e**2, 20)
pl.figure(2)
pl.plot(range(1, 21), c1, 'o-', label='returns^2')
pl.plot(range(1, 21), c2, 'x--', label='std. residuals^2')
pl.axhline(1.96/np.sqrt(T), c='r')
pl.legend()
print('mean acf, lags 1-20: %.4f %.4f' % (c1.mean(), c2.mean()))

P = np.zeros((2, 3))
for i, r in enumerate([rJ, rG]):
    P[i] = ZeroMean(r, volatility=GARCH(1, 0, 1)).fit(disp='off').params
print('rows JPM, GE; cols w a b\n', P.round(4))
print('a+b', P[:, 1:].sum(1).round(4))

fD = ZeroMean(rA/100, volatility=GARCH(1, 0, 1), rescale=False).fit(disp='off')
print('decimal', np.array(fD.params), fD.optimization_result.message, fD.optimization_result.nit)
print('percent', np.array(fN.params)/[1e4, 1, 1], fN.optimization_result.message, fN.optimization_result.nit)
pl.show()

# ANSWERS
# (1) t gives 27179 / 27207 against 27946 / 27967 for the Gaussian, so t is clearly better.
# (2) Expected variance returns to its long run level geometrically at rate 0.9958 per day, i.e. very slowly.
# (3) Q4 of 2000, when the annualised figure briefly gets to about 300%.
# (4) The two curves lie on top of each other. It should have removed the ARCH effects
#     but for this stock there was little correlation to remove to begin with.
# (5) GE at 0.9988 is nearly integrated, and its shocks outlive those of JPM (0.9925).
# (6) -
# (7) On decimals the solver quits almost at once while still reporting success. w scales with the
#     square of the data unit, a and b should not move, and here they do, so that fit is unreliable.
